"""Analysing a user's own table, for a command, a page or the API."""

from collections.abc import Sequence
from typing import Any

from readers.errors import InputError
from readers.ratings import EXPECTED_COLUMNS, RatingsFile, read_ratings
from readers.tables import parse_table
from stats.agreement import analyze_labels
from stats.analysis import analyze
from stats.results import Result


def read_upload(name: str, content: bytes, options: dict[str, Any]) -> RatingsFile:
    """The options are `columns` (ours to the file's), `scale`, `systems` and `encoding`; all may be left out."""
    columns: dict[str, str] = options.get("columns") or {}
    systems: Sequence[str] = options.get("systems") or ()
    expected = (*EXPECTED_COLUMNS, *columns.values(), *systems)
    table = parse_table(name, content, expected=expected, encoding=options.get("encoding") or None)
    return read_ratings(table, columns=columns, scale=options.get("scale") or None, systems=systems)


def analyse_table(name: str, table: RatingsFile, *, mixed: bool = True) -> Result:
    try:
        if table.kind == "labels":
            return analyze_labels(table.frame)
        return analyze(table.frame, scale=table.scale, mixed=mixed)
    except ValueError as error:
        raise InputError(name, str(error)) from error
