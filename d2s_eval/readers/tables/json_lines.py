"""Reading JSON Lines: one object a line, whose keys are the columns."""

import json

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import check_size
from d2s_eval.readers.messages import is_conversation
from d2s_eval.readers.tables.encodings import text_lines
from d2s_eval.readers.tables.json_fields import Fields, Record, as_record, tabulate


def without_repeats(pairs: list[tuple[str, object]]) -> Record:
    record: Record = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"has the key {key!r} twice")
        record[key] = value
    return record


DECODER = json.JSONDecoder(object_pairs_hook=without_repeats)


def read_json_lines(name: str, content: bytes, encoding: str) -> Fields:
    records = {}
    for number, line in enumerate(text_lines(content, encoding), 1):
        if line.strip():
            try:
                records[number] = _record(line)
            except ValueError as error:
                raise InputError(name, str(error), row=number) from error
        check_size(name, number, 1)
    return tabulate(name, records)


def _record(line: str) -> Record:
    try:
        value = DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON ({error.msg}: character {error.pos + 1}); each line must hold one {{...}}"
        raise ValueError(cause) from error
    except RecursionError as error:
        raise ValueError("is nested too deeply") from error
    if not isinstance(value, dict | str) and not is_conversation(value):
        raise ValueError("is not a JSON object; each line must hold one {...}")
    return as_record(value)
