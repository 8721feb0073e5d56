"""Telling from the paths of decks, posters and images which system made each, and for which item."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs.columns import Choices
from d2s_eval.readers.outputs.names import listed_names, natural
from d2s_eval.readers.tables import Table

FOLDER, FILE, PATH = "folder", "file", "path"
DECKS = (".pdf", ".pptx")  # Of one deck in both formats, the PDF is how its maker saw it.
SOURCE_NAME = re.compile(r"((source|paper|input)s?)([ _-]?(pdf|file|path)s?)?", re.IGNORECASE)
PAGE_NAME = re.compile(r"(.*[ _-])?(page|slide|folie|diapositiv[ae])[ _-]?\d+", re.IGNORECASE)
COLLECTION = re.compile(r"(poster|deck|slide|image|picture|output|result|system)s", re.IGNORECASE)


@dataclass
class PictureFolder:
    """A release's pictures as a table, with a row for each deck. Its columns are the parts of the decks' paths."""

    table: Table
    decks: dict[str, list[str]]  # The files of each path in the table.
    system_column: str
    left_out: dict[str, str] = field(default_factory=dict)
    respelled: dict[str, str] = field(default_factory=dict)  # Names that differ from another only in case.

    @property
    def item_column(self) -> str:
        return _other(self.system_column)

    @property
    def item_count(self) -> int:
        return int(self.table.rows[self.item_column].nunique())

    @property
    def has_presentations(self) -> bool:
        return sum(files[0].lower().endswith(".pptx") for files in self.decks.values()) > 1

    @property
    def is_regular(self) -> bool:
        """Tell whether the pictures look like systems' outputs, and not like the figures of a repository."""
        return self.has_presentations or bool(self.table.rows[FILE].duplicated().any())

    def account(self, system_column: str | None) -> Iterator[str]:
        if system_column == FOLDER:
            yield "Each folder is taken for a system, and each deck in it for an item (system=folder)."
        else:
            yield "Each folder is taken for an item, and each deck in it for a system (system=file)."
        if pairs := [f"“{name}” as “{usual}”" for name, usual in self.respelled.items()]:
            yield f"Names match whatever their case: read {listed_names(pairs)}."

    def choices(self, chosen: Choices) -> Choices:
        """Complete the user's choices. Naming one of the system and the item settles the other."""
        item = str(chosen.get("item") or "")
        system = str(chosen.get("system") or (_other(item) if item else self.system_column))
        others = {role: chosen[role] for role in ("title", "source", "reference") if chosen.get(role)}
        return others | {"system": system, "item": item or _other(system), "text": PATH}


def read_picture_folder(
    names: Collection[str], around: str, *, is_wrapped: bool, known_items: Collection[str]
) -> PictureFolder:
    """Lay out the pictures of a release. A zip or an upload `is_wrapped`: it may hold the folder that was chosen."""
    top = _top_folders([name.split("/") for name in names], is_wrapped=is_wrapped)
    own_name = top[-1] if top else around.removesuffix(".zip")
    places: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name in sorted(names, key=natural):
        *folders, file = name.split("/")[len(top) :]
        if len(folders) < 2 and PAGE_NAME.fullmatch(stem(file)):
            places[own_name, folders[0] if folders else own_name].append(name)
        else:
            first, second, *_ = [*folders, stem(file)] if folders else (own_name, stem(file))
            places[first, second].append(name)
    # Beside systems' folders, a loose picture is a figure or a logo.
    folder_names = _folders(names, len(top))
    loose = [key for key in places if key[0] not in folder_names]
    loose = loose if len(loose) < len(places) else []
    left_out = {name: "in no system's folder" for key in loose for name in places.pop(key)}
    decks, rows, respelled = {}, [], _respellings(places, known_items)
    keys = [(folder, respelled.get(file, file)) for folder, file in places]
    for (folder, file), members in zip(keys, places.values(), strict=True):
        used = deck_among(members)
        path = used[0] if len(used) == 1 else f"{used[0].rpartition('/')[0] or own_name}/"
        unused = sorted(set(members) - set(used))
        left_out |= dict.fromkeys(unused, "beside the deck that is used")
        decks[path] = used
        rows.append((folder, file, path))
    frame = pd.DataFrame(rows, columns=[FOLDER, FILE, PATH], index=range(1, len(rows) + 1), dtype=str)
    return PictureFolder(
        Table(around, "", frame), decks, _system_column(keys, known_items), left_out, respelled
    )


def _respellings(places: Collection[tuple[str, str]], known: Collection[str]) -> dict[str, str]:
    """Map decks' names to the known or commonest spelling, unless one folder tells them apart by case."""
    in_folders = Counter((folder, file.casefold()) for folder, file in places)
    apart = {name for (_, name), count in in_folders.items() if count > 1}
    files, usual = Counter(file for _, file in places), dict[str, str]()
    for name in [*sorted(known), *(file for file, _ in files.most_common())]:
        usual.setdefault(name.casefold(), name)
    return {
        file: usual[file.casefold()]
        for file in files
        if file not in known and file.casefold() not in apart and usual[file.casefold()] != file
    }


def deck_among(names: Sequence[str]) -> list[str]:
    """Choose the files that make one output: the uppermost deck if there is one, or else the uppermost images."""
    decks = [name for name in names if _suffix(name) in DECKS]
    candidates = [name for name in decks if not SOURCE_NAME.fullmatch(stem(name))]
    candidates = candidates or [name for name in names if name not in decks] or decks
    depth = min(name.count("/") for name in candidates)
    by_stem: dict[str, str] = {}
    for name in sorted(candidates, key=lambda name: _suffix(name) != ".pdf"):
        if name.count("/") == depth:
            by_stem.setdefault(name.rpartition(".")[0], name)
    return sorted(by_stem.values(), key=lambda name: natural(name.casefold()))


def check_pages(path: str, names: Sequence[str]) -> None:
    """Refuse several files that are not plainly the pages of one deck, since their order would be a guess."""
    is_one_folder = len({name.rpartition("/")[0] for name in names}) == 1
    if len(names) > 1 and not (is_one_folder and all(re.search(r"\d", stem(name)) for name in names)):
        listing = ", ".join(PurePosixPath(name).name for name in names[:5])
        raise InputError(path, f"holds several files that are not numbered as pages ({listing}); keep one")
    if sum(_suffix(name) == ".pptx" for name in names) > 1:
        raise InputError(path, "holds several PPTX files; keep one")
    numbered: dict[tuple[int, ...], str] = {}
    for numbers, name in sorted((tuple(map(int, re.findall(r"\d+", stem(name)))), name) for name in names):
        # A copy has its page's number, and perhaps one of its own, as in "Slide2 (1)".
        if twin := next(filter(None, (numbered.get(numbers[:end]) for end in range(len(numbers) + 1))), None):
            both = " and ".join(PurePosixPath(each).name for each in (twin, name))
            raise InputError(path, f"has two files for one page ({both}); keep one, or number them apart")
        numbered[numbers] = name


def stem(name: str) -> str:
    """Return "tupa" for tupa.pdf and for tupa.slides.pdf."""
    return re.sub(r"(?<=.)\.(slides|paper)$", "", PurePosixPath(name).stem, flags=re.IGNORECASE)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _other(column: str) -> str:
    return FILE if column.casefold() == FOLDER else FOLDER


def _folders(names: Collection[str], depth: int) -> set[str]:
    return {parts[depth] for name in names if len(parts := name.split("/")) > depth + 1}


def _top_folders(paths: Sequence[list[str]], *, is_wrapped: bool) -> list[str]:
    """Find the folders that only wrap the release. A lone system's folder of items' folders is not one."""
    top: list[str] = []
    while all(len(path) > 1 for path in paths) and len({path[0] for path in paths}) == 1:
        is_numbered = all(len(path) == 3 and stem(path[2]).isdecimal() for path in paths)
        is_pages = is_numbered and not any(_suffix(path[2]) in DECKS for path in paths)
        if is_pages and (top or not is_wrapped):
            break
        top.append(paths[0][0])
        paths = [path[1:] for path in paths]
    return top


def _system_column(places: Sequence[tuple[str, str]], known_items: Collection[str]) -> str:
    """Take folders for systems, unless the names show that they are the items."""
    folders, files = Counter(folder for folder, _ in places), {file for _, file in places}
    if any(file in known_items for file in files):
        return FOLDER
    sources = {file for file in files if SOURCE_NAME.fullmatch(file)}
    if any(folder in known_items for folder in folders) or (sources and sources != files):
        return FILE
    is_numbered = len({re.sub(r"\d+", "", file) for file in files}) == 1
    is_a_collection = len(folders) == 1 and COLLECTION.fullmatch(next(iter(folders)))
    return FILE if is_a_collection and not is_numbered else FOLDER
