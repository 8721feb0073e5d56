"""Turning JSON records into columns. A nested field is named by its path, such as `doc.question`."""

import json
import math
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import check_size
from d2s_eval.readers.messages import is_conversation, written_dialogue
from d2s_eval.readers.tables.headers import build_frame, fold

Record = dict[str, Any]
Values = dict[int, Any]  # A column's values by row, without its nulls.
Placed = tuple[tuple[int, ...], str, Values]  # A column's place at each depth, its name and its cells.

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NOT_TEXT = "holds a NUL or half of a surrogate pair, which is not text"
# These lists usually wrap one answer. Others, such as a list of error spans, are lists even with one entry.
WRAPPER = re.compile(
    r"(choice|candidate|turn|part|content|resp|response|output|generation|completion|prediction)s?$"
)
MOST_UNNESTED = 300  # Beyond this many columns, nested values stay JSON.


@dataclass(frozen=True)
class Fields:
    """What a JSON file gives to a `Table`."""

    rows: pd.DataFrame
    nested: frozenset[str]
    lists: Mapping[str, Values]
    preamble: Mapping[str, str] = field(default_factory=dict)


def tabulate(name: str, records: Mapping[int, Record]) -> Fields:
    """Put numbered records into rows, or raise `InputError`."""
    columns = unnest(name, records)
    for column, cells in columns.items():
        if not any(map(is_conversation, cells.values())) and all(map(written_dialogue, cells.values())):
            columns[column] = {row: written_dialogue(each) for row, each in cells.items()}
    texts = {column: {row: as_text(each) for row, each in cells.items()} for column, cells in columns.items()}
    for column, cells in texts.items():
        _check_storable(name, column, cells, min(records))
    # A record of one empty field is an empty text, and holds its place among the others.
    numbers = [
        row
        for row, record in records.items()
        if len(record) == 1 or any(cells.get(row, "").strip() for cells in texts.values())
    ]
    if not numbers:
        raise InputError(name, "is empty")
    grid = [cells.get(row, "") for row in numbers for cells in texts.values()]
    return Fields(
        build_frame(name, (numbers[0], list(texts)), numbers, grid),
        frozenset(
            column.strip() for column, cells in columns.items() if any(map(_is_nested, cells.values()))
        ),
        {
            column.strip(): lists
            for column, cells in columns.items()
            if (lists := {row: each for row, each in cells.items() if isinstance(each, list)})
        },
    )


def as_record(entry: object) -> Record:
    """Give a name to an entry that is only a text, or only messages."""
    if isinstance(entry, dict):
        return entry
    return {"messages" if is_conversation(entry) else "text": entry}


def unnest(name: str, records: Mapping[int, Record]) -> dict[str, Values]:
    """Split records into columns, opening objects and lists of one, the shallowest first."""
    top = _split(records)
    check_size(name, max(records, default=0), len(top))
    waiting: deque[Placed] = deque(((place,), *each) for place, each in enumerate(top.items()))
    names = set(map(fold, top))
    done: list[Placed] = []
    while waiting:
        place, column, cells = waiting.popleft()
        while WRAPPER.search(column) and _are_wrappers(cells):
            cells = {row: each[0] for row, each in cells.items() if each and each[0] is not None}
        inner = {f"{column}.{key}": each for key, each in _opened(cells).items()}
        new = set(map(fold, inner)) - names
        if inner and len(new) == len(inner) and len(done) + len(waiting) + len(new) <= MOST_UNNESTED:
            names |= new
            waiting.extend(((*place, number), *each) for number, each in enumerate(inner.items()))
        else:
            done.append((place, column, cells))
    return {column: cells for _, column, cells in sorted(done, key=lambda each: each[0])}


def _split(records: Mapping[int, Record]) -> dict[str, Values]:
    columns: dict[str, Values] = {}
    for row, record in records.items():
        for key, value in record.items():
            cells = columns.setdefault(key, {})
            if value is not None:
                cells[row] = value
    return columns


def _are_wrappers(cells: Values) -> bool:
    """Tell whether each value is a list of at most one object or list."""
    return any(cells.values()) and all(
        isinstance(each, list)
        and (not each or (len(each) == 1 and isinstance(each[0], dict | list) and not is_conversation(each)))
        for each in cells.values()
    )


def _opened(cells: Values) -> dict[str, Values]:
    """Return the fields of a column of objects, unless their keys are data, such as hashes."""
    if not cells or not all(isinstance(each, dict) for each in cells.values()):
        return {}
    inner = _split(cells)
    return inner if len(inner) <= 2 * max(map(len, cells.values())) else {}


def _check_storable(name: str, column: str, cells: Mapping[int, str], first_row: int) -> None:
    for row, text in [(first_row, column), *cells.items()]:
        if "\0" in text or (not text.isascii() and UNSTORABLE.search(text)):
            raise InputError(name, NOT_TEXT, row=row)


def _is_nested(value: object) -> bool:
    if isinstance(value, list):
        return not all(isinstance(line, str) for line in value)
    return isinstance(value, dict)


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            # pandas writes a column of whole numbers with a gap in it as 3.0 and NaN.
            return "" if math.isnan(value) else repr(value).removesuffix(".0")
        case list() if not _is_nested(value):
            return "\n".join(value)
        case _:
            return json.dumps(value, ensure_ascii=False)
