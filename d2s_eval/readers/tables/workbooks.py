"""Reading the one table in an XLSX workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Set
from itertools import islice
from typing import Any

import openpyxl
import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_CELLS, MAX_UNPACKED_BYTES, check_size
from d2s_eval.readers.tables.headers import SEARCHED_ROWS, Row, build_frame, count_known, extent, find_header

# How a workbook spells a control character. A NUL is left as it is spelled.
ESCAPED_CONTROL = re.compile("_x00(0[1-9A-F]|1[0-9A-F])_")


def read_workbook(name: str, content: bytes, known: Set[str]) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise InputError(name, f"unpacks to more than the limit of {limit} MB; save it as CSV")
        # openpyxl warns of every style and extension that it skips.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            rows = _read_sheet(name, content, known)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in zipfile, zlib, XML or openpyxl.
        cause = "is not a readable XLSX workbook; it may be damaged, locked by a password or another format"
        raise InputError(name, cause) from error

    header = find_header(rows[:SEARCHED_ROWS], known)
    body = rows[rows.index(header) + 1 :]
    width = max(len(cells) for _, cells in rows)
    for _, cells in rows:
        cells.extend([""] * (width - len(cells)))
    numbers = [number for number, _ in body]
    return build_frame(name, header, numbers, [cell for _, cells in body for cell in cells])


def _read_sheet(name: str, content: bytes, known: Set[str]) -> list[Row]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
    title = _choose_sheet(name, book, known)
    rows = []
    results = None
    for number, cells in _filled_rows(name, book[title]):
        formulas = [place for place, cell in enumerate(cells) if cell.data_type == "f"]
        if formulas:
            # openpyxl gives either formulas or their results, so a sheet with formulas is read twice.
            if results is None:
                stored = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
                results = _numbered_rows(stored[title])
            cells = next(row for found, row in results if found == number)
        _check_values(name, number, cells, formulas)
        texts = [_text(cell.value) for cell in cells]
        if filled := extent(texts):
            rows.append((number, texts[:filled]))
    if not rows:
        raise InputError(name, "is empty")
    return rows


def _choose_sheet(name: str, book: Any, known: Set[str]) -> str:
    fits: dict[str, tuple[int, bool]] = {}
    for sheet in book.worksheets:
        first = [
            (number, [_text(cell.value) for cell in cells])
            for number, cells in islice(_filled_rows(name, sheet), SEARCHED_ROWS)
        ]
        if first and sheet.sheet_state == "visible":
            _, names = find_header(first, known)
            # Two known names make a sheet a candidate. A third does not make it the better one.
            fits[sheet.title] = min(count_known(names, known), 2), extent(names) > 1
    if not fits:
        raise InputError(name, "is empty")
    best = max(fits.values())
    titles = [title for title, fit in fits.items() if fit == best]
    if len(titles) > 1:
        listed = ", ".join(map(repr, titles))
        raise InputError(name, f"has a table on several sheets ({listed}); save the one you mean by itself")
    return titles[0]


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # Some programs record a size that would cut the sheet short.
    return enumerate(sheet.iter_rows(), 1)


def _filled_rows(name: str, sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    width = walked = 0
    for number, cells in _numbered_rows(sheet):
        filled = next((end for end in range(len(cells), 0, -1) if cells[end - 1].value is not None), 0)
        width = max(width, filled)
        walked += len(cells)
        if walked > MAX_CELLS:
            raise InputError(name, f"has more than the limit of {MAX_CELLS:,} cells, counting formatted ones")
        # Formatting alone can reach a sheet's last row and column.
        check_size(name, number, width if filled else 0)
        if filled:
            yield number, cells[:filled]


def _check_values(name: str, number: int, cells: tuple[Any, ...], formulas: list[int]) -> None:
    for cell in (cells[place] for place in formulas):
        if cell.value is None and cell.data_type != "str":
            cause = (
                f"cell {cell.coordinate} is a formula with no stored value; "
                "open the workbook in a spreadsheet and save it again, or mark the cell as text"
            )
            raise InputError(name, cause, row=number)
    for cell in cells:
        # A spreadsheet makes #NAME? of a typed line that starts with a dash. #N/A only means missing.
        if cell.data_type == "e" and cell.value != "#N/A":
            raise InputError(name, f"cell {cell.coordinate} holds the error {cell.value}", row=number)


def _text(value: object) -> str:
    match value:
        case str():
            text = ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
            return text.replace("\r\n", "\n")
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # A spreadsheet shows fifteen digits.
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case _:
            return str(value)
