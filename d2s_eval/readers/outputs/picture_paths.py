"""Finding the files that a table's cells name. An upload's paths lead only to files that came with it."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from io import FileIO
from itertools import islice
from pathlib import PurePosixPath

from d2s_eval.readers.documents import Pictures
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs.columns import Choices, guess_mapping, is_named_as_output
from d2s_eval.readers.outputs.files import HIDDEN, MAX_DEPTH, Files, Opener, is_picture, read_file
from d2s_eval.readers.outputs.picture_folders import SOURCE_NAME, check_pages, deck_among
from d2s_eval.readers.tables import Table

SAMPLED_CELLS = 50
LONGEST_PATH = 1_000
ADDRESS = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)


class PictureFinder:
    """The pictures of a release, by path. `opened` gathers those that were asked for."""

    def __init__(self, files: Files, decks: Mapping[str, list[str]]) -> None:
        self._root, self._decks = files.root, decks
        self._openers = dict(files.pictures)
        self._places: defaultdict[str, list[str]] = defaultdict(list)
        for name in files.pictures:
            self._places[name].append(name)
            self._places[posixpath.dirname(name)].append(name)
        self._places.pop("", None)
        self._expected: defaultdict[str, set[str]] = defaultdict(set)  # The paths that have each end.
        self._known: dict[tuple[str, ...], Pictures] = {}
        self.opened: dict[str, Opener] = {}

    def are_paths(self, cells: Iterable[str], table: str) -> bool:
        """Tell whether most of the first cells name a picture's file, or a folder that holds some."""
        sample = [cell.strip() for cell in islice(filter(str.strip, cells), SAMPLED_CELLS)]
        return 2 * sum(self._is_path(cell, table) for cell in sample) > len(sample)

    def expect(self, cells: Iterable[str]) -> None:
        """Note all the paths that will be asked for, so that none is given a file that another may mean."""
        for path in (line.strip() for cell in cells for line in cell.splitlines()):
            for end in _ends(path):
                self._expected[end].add(path)

    def find(self, cell: str, table: str) -> Pictures:
        """Return the files that a cell names, with a line for each, or raise `InputError`."""
        if cell in self._decks:
            check_pages(cell, self._decks[cell])
            return self.take(cell, self._decks[cell], self._openers)
        paths = list(filter(None, map(str.strip, cell.splitlines())))
        names = [name for path in paths for name in self._files_at(path, table)]
        return self.take(paths[0], names, self._openers)

    def take(self, path: str, names: Iterable[str], openers: Mapping[str, Opener]) -> Pictures:
        if (files := tuple(names)) not in self._known:
            self._known[files] = Pictures.of(path, ((name, _content(name, openers[name])) for name in files))
            self.opened |= {name: openers[name] for name in files}
        return self._known[files]

    def _is_path(self, cell: str, table: str) -> bool:
        first = cell.partition("\n")[0].strip()
        if len(first) > LONGEST_PATH:
            return False
        is_named = all(is_picture(line.strip()) for line in cell.splitlines())
        return is_named or cell in self._decks or bool(self._look_up(first, table))

    def _files_at(self, path: str, table: str) -> list[str]:
        if ADDRESS.match(path):
            raise InputError(path, "is an address, and nothing is downloaded; give the file itself")
        if not (names := self._look_up(path, table) or self._moved(path)):
            if not is_picture(path) and PurePosixPath(path).suffix:
                raise InputError(path[:200], f"is named in {table}, but is no PPTX, PDF, PNG or JPEG file")
            where = "does not exist" if self._root else "did not come with it; zip the table with its files"
            raise InputError(path[:200], f"is named in {table}, but {where}")
        check_pages(path, names := deck_among(names))
        return names

    def _look_up(self, path: str, table: str) -> list[str]:
        """Look beside the table, then from the top. Only a command's own table can lead to other files on disk."""
        path = _plain(path)
        for place in dict.fromkeys(
            map(posixpath.normpath, [posixpath.join(posixpath.dirname(table), path), path])
        ):
            if names := self._places.get(place) or self._on_disk(place):
                return names
        return []

    def _on_disk(self, place: str) -> list[str]:
        if self._root is None or place == ".":
            return []
        found = {}
        with suppress(OSError, ValueError):  # A cell of prose can be too long, or odd, for a file's name.
            path = self._root / place
            if path.is_dir():
                found = {
                    f"{place}/{each.name}": each for each in path.iterdir() if not HIDDEN.fullmatch(each.name)
                }
            found = {
                name: each
                for name, each in (found or {place: path}).items()
                if is_picture(name) and each.is_file()
            }
        self._openers |= {name: partial(FileIO, each) for name, each in found.items()}
        return list(found)

    def _moved(self, path: str) -> list[str]:
        """Find a path from another machine by its longest end that fits, if that fits one place and one path."""
        for end in _ends(path):
            if places := self._by_end.get(end):
                is_sure = len(places) == len(self._expected[end] | {path}) == 1 and (
                    end in places or "/" in end
                )
                return self._places[places[0]] if is_sure else []
        return []

    @cached_property
    def _by_end(self) -> dict[str, list[str]]:
        by_end = defaultdict(list)
        for place in self._places:
            for end in _ends(place):
                by_end[end].append(place)
        return by_end


def path_choices(table: Table, chosen: Choices, finder: PictureFinder) -> Choices:
    """Choose a table's columns of paths as its outputs and its source, unless it has outputs that are texts."""
    paths = [str(name) for name, cells in table.rows.items() if finder.are_paths(cells, table.name)]
    if not paths:
        return {}
    guess = guess_mapping(table)
    sources = [name for name in paths if SOURCE_NAME.fullmatch(name) or name == guess.source]
    paths = [name for name in paths if name not in (*sources, guess.item, guess.system, guess.reference)]
    choices: dict[str, str | list[str]] = {}
    if sources and sources[0] not in chosen.values():
        choices["source"] = sources[0]
    is_text = (
        guess.text and guess.text not in paths and (guess.text == "text" or is_named_as_output(guess.text))
    )
    if is_text or set(guess.system_columns) - set(paths) or not paths or chosen.keys() & {"text", "systems"}:
        return choices
    return choices | ({"text": paths[0]} if guess.system or len(paths) == 1 else {"systems": paths})


def _content(name: str, opener: Opener) -> bytes:
    if not (content := read_file(name, opener)):
        raise InputError(name, "is empty")
    return content


def _ends(path: str) -> list[str]:
    parts = _plain(path).strip("/").split("/")[-MAX_DEPTH - 1 :]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path.removeprefix("file://").replace("\\", "/"))
