"""Reading JSON Lines: one object a line, whose keys are the columns."""

import json
import math
import re

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import check_size
from d2s_eval.readers.tables.encodings import text_lines
from d2s_eval.readers.tables.headers import build_frame

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_json_lines(name: str, content: bytes, encoding: str) -> tuple[pd.DataFrame, frozenset[str]]:
    """Return the rows, and the columns that hold nested values. Those are kept as JSON."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    places: dict[str, int] = {}
    rows: dict[int, list[str]] = {}
    nested: set[str] = set()
    for number, line in enumerate(text_lines(content, encoding), 1):
        if line.strip():
            try:
                record, nested_keys = _record(decoder, line)
            except ValueError as error:
                raise InputError(name, str(error), row=number) from error
            nested |= nested_keys
            for key in record:
                places.setdefault(key, len(places))
            if any(map(str.strip, record.values())):
                rows[number] = [record.get(key, "") for key in places]
        check_size(name, number, len(places))
    if not rows:
        raise InputError(name, "is empty")
    cells = [cell for row in rows.values() for cell in row + [""] * (len(places) - len(row))]
    return build_frame(name, (min(rows), list(places)), list(rows), cells), frozenset(map(str.strip, nested))


def _record(decoder: json.JSONDecoder, line: str) -> tuple[dict[str, str], set[str]]:
    try:
        value = decoder.decode(line)
        if not isinstance(value, dict):
            raise ValueError("is not a JSON object; each line must hold one {...}")
        record = {key: _text(cell) for key, cell in value.items()}
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON ({error.msg}: character {error.pos + 1}); each line must hold one {{...}}"
        raise ValueError(cause) from error
    except RecursionError as error:
        raise ValueError("is nested too deeply") from error
    if "\\u" in line and UNSTORABLE.search("".join([*record, *record.values()])):
        raise ValueError("holds a NUL or half of a surrogate pair, which is not text")
    return record, {key for key, cell in value.items() if _is_nested(cell)}


def _is_nested(value: object) -> bool:
    if isinstance(value, list):
        return not all(isinstance(line, str) for line in value)
    return isinstance(value, dict)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record: dict[str, object] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"has the key {key!r} twice")
        record[key] = value
    return record


def _text(value: object) -> str:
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
