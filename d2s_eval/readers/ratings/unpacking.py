"""Undoes how survey tools pack answers: extra header rows, cells of JSON, and a column for each radio button."""

import json
import re
from collections.abc import Iterator

import pandas as pd

from d2s_eval.readers.ratings.roles import SYNONYMS
from d2s_eval.readers.ratings.sheet import ROWS_A_FILE, Sheet
from d2s_eval.readers.tables.headers import fold

_BUTTON = re.compile(rf"(.+)\.([^.]+)|({'|'.join(SYNONYMS['choice'])})[ _](.+)", re.IGNORECASE)
_ON, _OFF = ("true", "True", "TRUE"), ("false", "False", "FALSE", "")


def unpack(sheet: Sheet) -> None:
    _drop_header_rows(sheet)
    for column in list(sheet.rows.columns):
        _unwrap_json(sheet, column)
    _join_buttons(sheet)


def parse_json(cell: str) -> object:
    """Return what a cell of JSON holds, or None for any other cell."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return None


def _drop_header_rows(sheet: Sheet) -> None:
    """Drop the rows under a header that describe its columns, as Qualtrics's question texts and ids do."""
    dropped: list[int] = []
    for _, top in (
        sheet.rows.groupby(sheet.rows.index // ROWS_A_FILE).head(2).groupby(lambda row: row // ROWS_A_FILE)
    ):
        found = [place for place, (_, cells) in enumerate(top.iterrows(), 1) if _describes_columns(cells)]
        dropped += list(top.index[: max(found, default=0)])
    if dropped:
        sheet.rows = sheet.rows.drop(index=dropped)
        sheet.notes.append(f"Left out as part of the header: {sheet.place(*dropped)}.")
        if sheet.rows.empty:
            raise sheet.refusal("has a header but no rows")


def _describes_columns(cells: "pd.Series[str]") -> bool:
    repeats = sum(fold(cell) == fold(str(column)) for column, cell in cells.items())
    is_json = 2 * sum(isinstance(parse_json(cell), dict) for cell in cells) > len(cells)
    return is_json or (repeats >= 2 and not any(cell.strip().isdecimal() for cell in cells))


def _unwrap_json(sheet: Sheet, column: str) -> None:
    """Read cells such as [{"rating": 4}]. Where the object has several values, each gets a column."""
    cells = sheet.rows[column]
    if not next(filter(None, cells.to_numpy()), "").startswith("[{"):
        return
    records: dict[str, dict[str, str]] = {}
    for cell in cells[cells.ne("")].unique():
        match parse_json(cell):
            case [dict(record)] if not any(fold(key) in map(fold, SYNONYMS["start"]) for key in record):
                records[cell] = dict(_leaves(record))
            case _:
                return
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    for key in keys:
        values = cells.map({cell: record.get(key, "") for cell, record in records.items()} | {"": ""})
        sheet.derive(column if len(keys) == 1 else f"{column}.{key}", values, [column])
    if len(keys) > 1:
        sheet.rows = sheet.rows.drop(columns=column)


def _leaves(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        match value:
            case dict():
                yield from _leaves(value, f"{prefix}{key}.")
            case str(text) | [str(text)]:
                yield prefix + key, text
            case _:
                yield prefix + key, "" if value is None else json.dumps(value)


def _join_buttons(sheet: Sheet) -> None:
    """Make one column of several such as "fluency.1" and "fluency.2", of which each row has at most one on."""
    groups: dict[str, dict[str, str]] = {}
    for column in sheet.rows.columns:
        if found := _BUTTON.fullmatch(column):
            groups.setdefault(found[1] or found[3], {})[column] = found[2] or found[4]
    for name, buttons in groups.items():
        cells = sheet.rows[list(buttons)]
        on, off = ((*_ON, "1"), (*_OFF, "0")) if name.casefold() in SYNONYMS["choice"] else (_ON, _OFF)
        is_on = cells.isin(on)
        if len(buttons) < 2 or name in sheet.rows or not cells.isin((*on, *off)).all(axis=None):
            continue
        if is_on.sum(axis=1).max() == 1:
            sheet.derive(name, is_on.idxmax(axis=1).map(buttons).where(is_on.any(axis=1), ""), buttons)
            sheet.rows = sheet.rows.drop(columns=list(buttons))
