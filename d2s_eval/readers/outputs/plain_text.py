"""Making tables of plain text: a line for each item, or a file for each item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from pathlib import PurePosixPath

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import check_size
from d2s_eval.readers.outputs.files import File
from d2s_eval.readers.outputs.names import distinct_stems, file_role, natural
from d2s_eval.readers.tables import SUFFIXES, Table
from d2s_eval.readers.tables.encodings import find_encoding, text_lines
from d2s_eval.readers.tables.headers import SEARCHED_ROWS, count_known

LINE = "each line"
WHOLE_FILE = "each file"
FILE_NAME = "its name"
MOST_LINES_BY_CHANCE = 20  # Numbered files may all have one length by chance, if it is this short.


def is_plain_text(file: File, known: Set[str], encoding: str | None, *, is_alone: bool) -> bool:
    """Tell plain text from a table. A .txt file is a table only if it has a header."""
    suffix = PurePosixPath(file.name).suffix.lower()
    if suffix != ".txt" or not file.content:
        return suffix == ".txt" or suffix not in SUFFIXES
    lines = text_lines(file.content, find_encoding(file.name, file.content, encoding))
    for place, line in enumerate(islice(filter(str.strip, lines), SEARCHED_ROWS)):
        cells = [cell.strip('" \n') for cell in re.split(r"[\t;|,]", line)]
        if len(cells) > 1 and all(
            len(cell.split()) <= 3 and not cell.endswith((".", "!", "?")) for cell in cells
        ):
            needed = 2 if place else 0 if is_alone and line.isascii() else 1
            if count_known(cells, known) >= needed:
                return False
    return True


def read_lines(file: File, encoding: str | None) -> Table:
    """Make a row of each line. An empty line is a row too, since it holds its item's place."""
    encoding, text = _decoded(file, encoding)
    lines = text.removesuffix("\n").split("\n") if text else []
    check_size(file.name, len(lines), 1)
    return _table(file.name, encoding, {LINE: lines})


def item_folders(files: Iterable[File]) -> dict[str, list[File]]:
    """Find the folders that have a file for each item: the names recur or are numbers, and the lines do not align."""
    folders = defaultdict(list)
    for file in files:
        folders[file.name.rpartition("/")[0]].append(file)
    stems = {
        folder: _stems(each)
        for folder, each in folders.items()
        if len(each) > 1 and not any(file_role(file.name) for file in each)
    }
    counts = Counter(stem for each in stems.values() for stem in each)
    found = {
        name: folders[name]
        for name, each in stems.items()
        if any(counts[stem] > 1 for stem in each) or all(map(str.isdecimal, each))
    }
    by_folder, by_stem = defaultdict(set), defaultdict(set)
    for folder, each in found.items():
        for stem, file in zip(stems[folder], each, strict=True):
            length = len(file.content.splitlines())
            by_folder[folder].add(length)
            by_stem[stem].add(length)
    is_numbered = all(re.search(r"\d", stem) for stem in by_stem)
    fewest = MOST_LINES_BY_CHANCE + 1 if is_numbered else 2
    groupings = [by_folder, by_stem] if len(found) > 1 else [by_folder]
    is_aligned = any(
        all(len(each) == 1 and min(each) >= fewest for each in groups.values()) for groups in groupings
    )
    return {} if is_aligned else found


def read_folder(folder: str, files: Sequence[File], encoding: str | None) -> Table:
    """Make a row of each file, whose name is its item's."""
    files = sorted(files, key=lambda file: natural(file.name))
    encodings, texts = zip(*(_decoded(file, encoding) for file in files), strict=True)
    columns = {FILE_NAME: _stems(files), WHOLE_FILE: [text.removesuffix("\n") for text in texts]}
    return _table(f"{folder}/", min(encodings), columns)


def _stems(files: Sequence[File]) -> list[str]:
    return distinct_stems([file.name for file in files])


def _decoded(file: File, encoding: str | None) -> tuple[str, str]:
    encoding = find_encoding(file.name, file.content, encoding)
    text = "".join(text_lines(file.content, encoding))
    if "\0" in text:
        raise InputError(
            file.name, "holds a NUL byte, so it is damaged or not text; save it as UTF-8, or remove it"
        )
    return encoding, text


def _table(name: str, encoding: str, columns: Mapping[str, Sequence[str]]) -> Table:
    rows = pd.DataFrame(columns, dtype=str)
    return Table(name, encoding, rows.set_axis(pd.RangeIndex(1, len(rows) + 1, name="row")))
