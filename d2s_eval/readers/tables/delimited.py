"""Reading CSV and its relatives."""

import csv
import re
from array import array
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from statistics import mode

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, check_size, last_allowed_row
from d2s_eval.readers.tables.encodings import text_lines
from d2s_eval.readers.tables.headers import SEARCHED_ROWS, Row, build_frame, count_known, extent, find_header

SEPARATORS = "\t;|,"  # The first wins a tie: cells often hold commas, and seldom tabs.
SHARED_VALUES = 50_000
# A tool may end its header with columns for a reviewer to fill in, and leave their cells off the rows.
_FOR_A_REVIEWER = re.compile(r"approve|reject|comments?|notes?|feedback", re.IGNORECASE)
# A cell of tab-separated text that starts with a quote, but is not one quoted cell on one line.
_BARE_QUOTE = re.compile(r'(?:^|\t)"(?!(?:[^"\t\n]|"")*+"(?:\t|$))')

csv.field_size_limit(MAX_BYTES)  # The default of 128 kB is less than a long source document.


@dataclass(frozen=True)
class _Dialect:
    """One way to split a file into cells."""

    name: str
    content: bytes
    encoding: str
    separator: str
    skipped_lines: int = 0
    spaced: bool = False  # A space follows each separator.
    quoted: bool = True

    def rows(self, *, strict: bool = True) -> Iterator[Row]:
        """Yield the rows that hold something."""
        reader = csv.reader(
            islice(text_lines(self.content, self.encoding), self.skipped_lines, None),
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            strict=strict,
        )
        number = 0
        try:
            for number, cells in enumerate(islice(reader, MAX_ROWS + 1), 1):
                text = "".join(cells)
                if "\0" in text and strict:
                    cause = "holds a NUL byte, so the file is damaged or not text; save it as UTF-8"
                    raise InputError(self.name, cause, row=number)
                if text.strip():
                    yield number, cells
        except csv.Error as error:
            cause = 'a quote opens a cell but does not close it; inside quotes, write a quote as ""'
            raise InputError(self.name, cause, row=number + 1) from error
        check_size(self.name, number, 1)

    def first_rows(self) -> list[Row]:
        """Return enough rows to judge this way of splitting by."""
        rows = islice(self.rows(strict=False), SEARCHED_ROWS)
        return [(number, cells[:MAX_COLUMNS]) for number, cells in rows]


def read_delimited(name: str, content: bytes, encoding: str, known: Set[str]) -> pd.DataFrame:
    dialect = _choose_dialect(name, content, encoding, known)
    if dialect.separator == "\t" and _has_bare_quotes(dialect):
        # Scripts often join cells with tabs and quote nothing. Read as quoted, such a text would swallow rows.
        with suppress(InputError):
            return _read(replace(dialect, quoted=False), known)
    return _read(dialect, known)


def _has_bare_quotes(dialect: _Dialect) -> bool:
    lines = text_lines(dialect.content, dialect.encoding)
    return b'"' in dialect.content and any('"' in line and _BARE_QUOTE.search(line) for line in lines)


def _choose_dialect(name: str, content: bytes, encoding: str, known: Set[str]) -> _Dialect:
    if declared := re.fullmatch(r'"?sep=([^"\n])"?\1* *\n?', next(text_lines(content, encoding)), re.I):
        dialects = [_Dialect(name, content, encoding, declared[1], skipped_lines=1)]
    else:
        dialects = [_Dialect(name, content, encoding, separator) for separator in SEPARATORS]
    samples = {dialect: dialect.first_rows() for dialect in dialects}
    if not all(samples.values()):
        raise InputError(name, "is empty")
    best = max(samples, key=lambda dialect: _fit(samples[dialect], known))
    _, names = find_header(samples[best], known)
    if (
        len(names) == 1
        and not declared
        and _is_split_by_spaces(by_spaces := replace(best, separator=" "), known)
    ):
        return by_spaces
    return replace(best, spaced=len(names) > 1 and all(cell.startswith(" ") for cell in names[1:]))


def _is_split_by_spaces(dialect: _Dialect, known: Set[str]) -> bool:
    """Recognise what R's write.table saves: known names over rows of one length, with spaces between."""
    (_, names), *body = dialect.first_rows()
    lengths = {len(cells) for _, cells in body}
    return count_known(names, known) >= 2 and lengths in ({len(names)}, {len(names) + 1})


def _fit(rows: list[Row], known: Set[str]) -> tuple[int, int, int]:
    """Score how much these rows look like a table: known names first, then rows that fill the header."""
    _, names = find_header(rows, known)
    even = sum(extent(cells) <= len(names) and extent(names) <= len(cells) for _, cells in rows)
    return count_known(names, known), even if len(names) > 1 else 0, len(names)


def _read(dialect: _Dialect, known: Set[str]) -> pd.DataFrame:
    rows = dialect.rows()
    first = list(islice(rows, SEARCHED_ROWS))
    if not first:
        raise InputError(dialect.name, "is empty")
    check_size(dialect.name, 1, max(len(row) for _, row in first))
    header = find_header(first, known)
    _check_separators_agree(dialect, first, header, known)
    body = first[first.index(header) + 1 :]
    if _has_row_names(dialect, header, body):
        header = header[0], ["", *header[1]]
    width, named = len(header[1]), extent(header[1])
    # Spare separators may end the header or the rows, but an odd one out is a cell split by mistake.
    lengths = {named, max(named, mode(len(row) for _, row in body or [header]))}
    filled = named
    while filled > 1 and _FOR_A_REVIEWER.fullmatch(header[1][filled - 1].strip()):
        filled -= 1
    if len(body) > 1 and mode(extent(row) for _, row in body) <= filled <= mode(len(row) for _, row in body):
        lengths |= set(range(filled, named))
    last_row = last_allowed_row(dialect.name, width)

    numbers = array("q")
    cells: list[str] = []
    values: dict[str, str] = {}  # Repeated values share one string, which saves most of the memory.
    for number, row in chain(body, rows):
        if len(row) != width:
            if len(row) not in lengths or extent(row) > width:
                raise InputError(dialect.name, _ragged(len(row), width, dialect.separator), row=number)
            row = row[:width] + [""] * (width - len(row))
        if number > last_row:
            check_size(dialect.name, number, width)
        if len(values) > SHARED_VALUES:
            values.clear()
        numbers.append(number)
        cells.extend(map(values.setdefault, row, row))
    return build_frame(dialect.name, header, numbers, cells)


def _has_row_names(dialect: _Dialect, header: Row, body: list[Row]) -> bool:
    """Recognise R's row names, which have no header: every row starts with one more cell, a number of its own."""
    names = [cells[0] for _, cells in body if len(cells) == len(header[1]) + 1 and cells[0].isdecimal()]
    if len(set(names)) < max(len(body), 2) or not any(cells[-1].strip() for _, cells in body):
        return False
    # With commas and no quotes, the spare cell may be half of a number with a decimal comma.
    return dialect.separator != "," or f'\n"{names[0]}",'.encode() in dialect.content


def _check_separators_agree(dialect: _Dialect, rows: list[Row], header: Row, known: Set[str]) -> None:
    """Refuse a header that was typed in by hand, with another separator than the rows have."""

    def split_otherwise(row: Row) -> list[str]:
        return re.split(f"[ {SEPARATORS}]+", row[1][0].strip()) if len(row[1]) == 1 else []

    place = rows.index(header)
    above, below = rows[max(place - 1, 0)], rows[place + 1 :]
    names = split_otherwise(above)
    if count_known(header[1], known) < 2 <= count_known(names, known) and len(names) == extent(header[1]):
        header = above
    elif not (below and all(len(split_otherwise(row)) == extent(header[1]) > 2 for row in below)):
        return
    cause = "the header has another separator than the rows below it; use the same one in both"
    raise InputError(dialect.name, cause, row=header[0])


def _ragged(found: int, width: int, separator: str) -> str:
    cells = "1 cell" if found == 1 else f"{found} cells"
    if found > width:
        remedy = f"a cell that holds {separator!r} needs quotes around it"
    else:
        remedy = (
            "give every row all its cells, even empty ones, and put quotes around a cell with a line break"
        )
    return f"has {cells} but the header has {width}; {remedy}"
