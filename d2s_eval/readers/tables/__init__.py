"""The one reader for every table that a user brings: CSV, TSV, XLSX, JSON or JSON Lines."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.readers.table_files import SUFFIXES, WORKBOOK
from d2s_eval.readers.tables.delimited import read_delimited
from d2s_eval.readers.tables.encodings import find_encoding
from d2s_eval.readers.tables.headers import fold
from d2s_eval.readers.tables.json_documents import read_json
from d2s_eval.readers.tables.json_lines import read_json_lines
from d2s_eval.readers.tables.workbooks import read_workbook

__all__ = ["MAX_BYTES", "SUFFIXES", "Table", "parse_table", "read_table"]


@dataclass(frozen=True)
class Table:
    """A table in which every cell is a string, empty where the file has nothing.

    The index of `rows` is the row number that a spreadsheet shows, the line of a JSON Lines file, or the
    record's place in a JSON file.
    A column with cells but no header is named for its letter, such as "Column A".
    """

    name: str
    encoding: str
    rows: pd.DataFrame
    nested: frozenset[str] = frozenset()  # The columns whose cells are still JSON.
    lists: Mapping[str, Mapping[int, Any]] = field(default_factory=dict)  # JSON's lists, by column and row.
    preamble: Mapping[str, str] = field(default_factory=dict)  # A JSON file's fields around its records.

    def column(self, *names: str) -> str | None:
        """Find the column with the first of `names` that is there, ignoring case, spaces, _ and -."""
        columns = {fold(column): column for column in self.rows.columns}
        return next((columns[fold(name)] for name in names if fold(name) in columns), None)


def read_table(path: Path, *, expected: Collection[str] = (), encoding: str | None = None) -> Table:
    """Read a table from disk; see `parse_table`."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(path.name, f"cannot be opened ({error.strerror}: {path})") from error
    return parse_table(path.name, content, expected=expected, encoding=encoding)


def parse_table(
    name: str, content: bytes, *, expected: Collection[str] = (), encoding: str | None = None
) -> Table:
    """Read a table in the format that its name's suffix gives, or raise `InputError`.

    `expected` holds column names, which help to find the header under title rows and the right sheet
    of a workbook. None of them has to be there.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(name, f"is not a supported kind of table; save it as one of {', '.join(SUFFIXES)}")
    if len(content) > MAX_BYTES:
        raise InputError(name, f"is larger than the limit of {MAX_BYTES // 10**6} MB")
    known = {fold(column) for column in expected}
    if suffix == WORKBOOK:
        return Table(name, "utf-8", read_workbook(name, content, known))
    encoding = find_encoding(name, content, encoding)
    if suffix == ".json":
        return Table(name, encoding, **vars(read_json(name, content, encoding, known)))
    if suffix in (".jsonl", ".ndjson"):
        return Table(name, encoding, **vars(read_json_lines(name, content, encoding)))
    return Table(name, encoding, read_delimited(name, content, encoding, known))
