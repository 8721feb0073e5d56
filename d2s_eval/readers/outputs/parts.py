"""Choosing the columns of each table of a release, as outputs or as prompts, sources or references."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from d2s_eval.readers.outputs.column_names import PROMPT_NAMES
from d2s_eval.readers.outputs.columns import (
    Choices,
    ColumnMapping,
    field_name,
    guess_mapping,
    is_named_as_output,
    listed,
    named_system,
)
from d2s_eval.readers.outputs.plain_text import FILE_NAME, LINE, WHOLE_FILE
from d2s_eval.readers.outputs.rows import Row
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold

PLURALS = {"title": "prompts", "source": "sources", "reference": "references"}
RECORD = "the whole record"


@dataclass
class Part:
    """A table and how it is read. Its `role` is "text" if it holds outputs, and otherwise what it gives items."""

    table: Table
    mapping: ColumnMapping
    role: str = "text"
    is_given: bool = False  # The user named it as the sources or the references.
    system: str = ""  # The system that its settings name, if its rows name none.
    rows: list[Row] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def is_lines(self) -> bool:
        return LINE in self.table.rows.columns

    @property
    def is_plain_text(self) -> bool:
        return self.is_lines or WHOLE_FILE in self.table.rows.columns

    @property
    def has_outputs(self) -> bool:
        return bool(self.mapping.text or self.mapping.system_columns)


def output_parts(tables: Sequence[Table], choices: Choices, *, is_alone: bool) -> list[Part]:
    """Guess how to read each table as outputs. A choice holds for the tables that have its column."""
    shared = _shared_columns(tables)
    parts = []
    for table in tables:
        own = choices if is_alone else _applicable(table, choices)
        mapping = _of_plain_text(table, "text") or guess_mapping(
            table, own, is_one_of_many=not is_alone, shared=shared
        )
        parts.append(Part(table, mapping, system=named_system(table.preamble)))
    return parts


def detail_part(table: Table, role: str, choices: Choices, *, is_given: bool = False) -> Part:
    """Decide how to read a table of prompts, sources or references."""
    if mapping := _of_plain_text(table, role):
        return Part(table, mapping, role, is_given)
    own = {
        key: each
        for key, each in _applicable(table, choices).items()
        if key not in ("system", "text", "systems")
    }
    guess = guess_mapping(table, own | {"systems": ()})
    mapping = replace(guess, system=None, text=None)
    is_asked = mapping.title and (
        field_name(mapping.title) in map(fold, PROMPT_NAMES) or mapping.title in table.nested
    )
    if getattr(mapping, role) or (role == "source" and is_asked):
        return Part(table, mapping, role, is_given)
    spare = [each for each in table.rows.columns if each not in (mapping.item, mapping.paper)]
    column = spare[0] if len(spare) == 1 and spare[0] not in table.nested else None
    column = column or (guess.text if role == "reference" else table.column("text"))
    if role == "source" and not column:
        table, column = (
            _with_whole_records(table, [each for each in spare if each != mapping.reference]),
            RECORD,
        )
    freed = {key: None for key in ("title", "source", "reference") if getattr(mapping, key) == column}
    return Part(table, replace(mapping, **(freed | {role: column})), role, is_given)  # type: ignore[arg-type]


def _of_plain_text(table: Table, role: str) -> ColumnMapping | None:
    if LINE in table.rows.columns:
        return ColumnMapping(**{role: LINE}, system_columns=())
    if WHOLE_FILE in table.rows.columns:
        return ColumnMapping(**{"item": FILE_NAME, role: WHOLE_FILE}, system_columns=())
    return None


def _applicable(table: Table, choices: Choices) -> dict[str, str | Sequence[str]]:
    return {
        role: names
        for role, names in choices.items()
        if all(map(table.column, listed(names if role == "systems" else [str(names)])))
    }


def _shared_columns(tables: Sequence[Table]) -> set[str]:
    """Find the columns that hold the same values in every table that has them, and so are not outputs."""
    values = defaultdict(list)
    for table in tables if len(tables) > 1 else ():
        for column in table.rows.columns:
            values[column].append(hash(frozenset(table.rows[column].tolist())))
    return {column for column, each in values.items() if len(each) > 1 and len(set(each)) == 1}


def _with_whole_records(table: Table, columns: Sequence[str]) -> Table:
    """Replace columns by one that writes them out, a field a line, for a source that is data and not prose."""
    columns = [column for column in columns if not is_named_as_output(column)]
    records = [
        "\n".join(
            _written(column, table.lists.get(column, {}).get(number, cell))
            for column, cell in zip(columns, cells, strict=True)
            if cell
        )
        for number, *cells in table.rows[columns].itertuples(name=None)
    ]
    rows = table.rows.drop(columns=columns).assign(**{RECORD: records})
    return replace(table, rows=rows, nested=table.nested - set(columns))


def _written(name: str, value: object) -> str:
    if isinstance(value, list):
        return "\n".join([f"{name}:", *(f"- {_inline(each)}" for each in value)])
    return f"{name}: {value}"


def _inline(value: object) -> str:
    match value:
        case str():
            return value
        case list():
            return " | ".join(
                f"[{_inline(each)}]" if isinstance(each, list) else _inline(each) for each in value
            )
        case dict():
            return "{" + "; ".join(f"{key}: {_inline(each)}" for key, each in value.items()) + "}"
        case _:
            return json.dumps(value)
