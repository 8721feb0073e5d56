"""Reading a JSON file: finding its records, wherever it keeps them."""

import json
from collections.abc import Iterable, Set
from dataclasses import replace
from typing import Any

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.messages import is_conversation
from d2s_eval.readers.tables.encodings import text_lines
from d2s_eval.readers.tables.headers import count_known
from d2s_eval.readers.tables.json_fields import (
    NOT_TEXT,
    UNSTORABLE,
    Fields,
    Record,
    as_record,
    as_text,
    tabulate,
    unnest,
)
from d2s_eval.readers.tables.json_lines import DECODER, read_json_lines

# The usual names of a file's list of records, the likeliest first.
LIST_NAMES = (
    *("samples", "data", "rows", "records", "items", "examples", "instances", "generated", "generations"),
    *("outputs", "predictions", "responses", "completions", "hypotheses", "summaries", "results"),
)


def read_json(name: str, content: bytes, encoding: str, known: Set[str]) -> Fields:
    """Read the records, numbered from 1. The fields around them become the preamble."""
    text = "".join(text_lines(content, encoding))
    if not text.strip():
        raise InputError(name, "is empty")
    try:
        entries, around = _find_entries(DECODER.decode(text), known)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # Hugging Face and pandas write JSON Lines under this suffix.
            return read_json_lines(name, content, encoding)
        cause = f"is not valid JSON ({error.msg}: line {error.lineno}, character {error.colno})"
        raise InputError(name, cause) from error
    except RecursionError as error:
        raise InputError(name, "is nested too deeply") from error
    except ValueError as error:
        raise InputError(name, str(error)) from error
    fields = tabulate(name, {number: as_record(entry) for number, entry in enumerate(entries, 1)})
    preamble = {key: as_text(cells.get(1)) for key, cells in unnest(name, {1: around}).items()}
    if UNSTORABLE.search("".join([*preamble, *preamble.values()])):
        raise InputError(name, NOT_TEXT)
    return replace(fields, preamble=preamble)


def _find_entries(document: Any, known: Set[str]) -> tuple[list[Any], Record]:
    if isinstance(document, list):
        return ([document] if is_conversation(document) else document), {}
    if not isinstance(document, dict):
        raise ValueError("holds one value, and not a list of records")
    rows: Any = document.get("data")
    if _are_all(list, [document.get("columns"), rows]) and _are_all(list, rows):
        if any(len(row) != len(document["columns"]) for row in rows):
            raise ValueError("has rows in “data” that do not match its “columns”")
        records = [dict(zip(map(str, document["columns"]), row, strict=True)) for row in rows]
        return records, _without(document, ["columns", "data"])
    return _in_lists(document, known) or (_by_keys(document, known), {})


def _in_lists(document: Record, known: Set[str]) -> tuple[list[Any], Record] | None:
    """Find the records in the document's lists, or in those of one of its objects."""
    lists = {
        key: each
        for key, each in document.items()
        if isinstance(each, list) and each and key != "choices" and not is_conversation(each)
    }
    usual = next((key for key in LIST_NAMES if key in lists), None)
    tables = {key: each for key, each in lists.items() if _are_all(dict, each)}
    if len(tables) > 1 and len({frozenset(each[0]) for each in tables.values()}) == 1:
        grouped = [{"group": key} | record for key, each in tables.items() for record in each]
        return grouped, _without(document, tables)
    if tables and (usual is None or usual in tables):
        key = usual or max(tables, key=lambda key: len(tables[key]))
        return tables[key], _without(document, [key])
    lengths = set(map(len, lists.values()))
    is_by_column = 0 < len(lists) == len(document) and (
        len(lists) <= max(lengths) or count_known([*lists], known)
    )
    if is_by_column and len(lengths) > 1:
        counts = ", ".join(f"{key!r} has {len(each):,}" for key, each in lists.items())
        raise ValueError(f"has lists of unequal length: {counts}")
    if usual or is_by_column:
        length = len(lists[usual or next(iter(lists))])
        columns = {key: each for key, each in lists.items() if len(each) == length}
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return records, _without(document, columns)
    for key in LIST_NAMES:
        inner = document.get(key)
        if isinstance(inner, dict) and inner.keys() & LIST_NAMES and (found := _in_lists(inner, known)):
            return found[0], document | {key: found[1]}
    return None


def _by_keys(document: Record, known: Set[str]) -> list[Record]:
    """Read an object whose keys name the rows or the columns. Any other object is one record."""
    named = count_known(list(document), known)
    if _are_all(dict, document.values()):
        inner = list(dict.fromkeys(key for each in document.values() for key in each))
        is_flat = not any(isinstance(cell, dict) for each in document.values() for cell in each.values())
        is_by_column = named or all(map(str.isdecimal, inner)) or (is_flat and len(inner) > len(document))
        if is_by_column and not count_known(inner, known):
            return [
                {"key": key} | {column: cells.get(key) for column, cells in document.items()} for key in inner
            ]
    if named or not any(_are_all(kind, document.values()) for kind in (dict, str, list)):
        return [document]
    return [{"key": key} | as_record(entry) for key, entry in document.items()]


def _are_all(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _without(document: Record, keys: Iterable[str]) -> Record:
    taken = set(keys)
    return {key: value for key, value in document.items() if key not in taken}
