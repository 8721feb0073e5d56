"""Finding the header among a table's first rows, and putting the cells under it."""

import re
from collections.abc import Sequence, Set
from statistics import median_high

import numpy as np
import pandas as pd
from openpyxl.utils import get_column_letter

from d2s_eval.readers.errors import InputError

Row = tuple[int, list[str]]  # The row's number and its cells.

SEARCHED_ROWS = 50
LONGEST_KNOWN_NAME = 100


def fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def count_known(cells: list[str], known: Set[str]) -> int:
    return len(known & {fold(cell) for cell in cells if len(cell) <= LONGEST_KNOWN_NAME})


def extent(cells: list[str]) -> int:
    """Count the cells up to the last that holds something."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)


def find_header(rows: Sequence[Row], known: Set[str]) -> Row:
    """Find the header among the first non-empty rows: by its names if possible, or else by its shape."""
    several = [row for row in rows if sum(bool(cell.strip()) for cell in row[1]) > 1]
    best_named = max(rows, key=lambda row: count_known(row[1], known))
    # One known name could be a title or a value, such as a system called "reference".
    if count_known(best_named[1], known) >= (2 if several else 1):
        return best_named
    if not several:
        return rows[0]
    usual = median_high(extent(cells) for _, cells in several)
    place = next(place for place, (_, cells) in enumerate(rows) if extent(cells) >= usual)
    number, cells = rows[place]
    if place and not count_known(cells, known):
        # A header that lacks its last name is no title: the row under it must not take its place.
        above = rows[place - 1]
        if above in several and above[0] == number - 1 and extent(above[1]) == usual - 1:
            return above
    return number, cells


def build_frame(name: str, header: Row, numbers: Sequence[int], cells: list[str]) -> pd.DataFrame:
    """Put `cells`, given row after row, under the header."""
    header_number, names = header
    grid = np.array(cells, dtype=object).reshape(len(numbers), len(names))
    columns: dict[str, int] = {}
    folded: set[str] = set()
    for place, cell in enumerate(names):
        if not cell.strip() and not any(map(str.strip, grid[:, place])):
            continue
        column = cell.strip() or f"Column {get_column_letter(place + 1)}"
        if fold(column) in folded:
            raise InputError(name, f"two columns are named {column!r}; rename one", row=header_number)
        folded.add(fold(column))
        columns[column] = place
    # Files that were joined end to end repeat their header.
    kept = ~(grid == np.array(names, dtype=object)).all(axis=1) if len(columns) > 1 else slice(None)
    return pd.DataFrame(
        {column: grid[kept, place] for column, place in columns.items()},
        index=pd.Index(np.asarray(numbers, dtype=np.int64)[kept], name="row"),
        dtype=str,
    )
