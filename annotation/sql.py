"""All the hand-written SQL of a rater's requests, where the ORM takes longer to build a query than to run it.

`tests/annotation/test_sql.py` holds each function equal to its ORM query, on SQLite and PostgreSQL.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from annotation.models import Plan, Rater, Study
from d2s_eval.corpus.models import Item
from d2s_eval.storage.inserting import insertion

AnyModel = TypeVar("AnyModel", bound=Model)


def _columns(model: type[Model], alias: str) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.fields)


RATER = f"""
    SELECT study.status, study.task, {_columns(Rater, "rater")}
    FROM annotation_rater rater JOIN annotation_study study ON study.id = rater.study_id
    WHERE rater.code = %s
"""
ROUND = f"""
    SELECT slot.id, slot.position, slot.lines, slot.turns, output.rendering_id,
           round.id, round.attention_score, {_columns(Item, "item")}
    FROM annotation_round round
    JOIN annotation_slot slot ON slot.round_id = round.id
    JOIN generation_output output ON output.id = slot.output_id
    JOIN corpus_item item ON item.id = round.item_id
    WHERE round.place_id = %s AND round.number = %s
    ORDER BY slot.position
"""


class SlotRow(NamedTuple):
    id: int
    position: int
    lines: list[str]
    turns: list[dict[str, str]]
    rendering: int | None


class RoundRow(NamedTuple):
    id: int
    attention_score: int | None
    item: Item
    slots: list[SlotRow]


def find_rater(code: str, *, lock: bool = False) -> Rater | None:
    """Load a rater with as much of their study and plan as a step needs. The rest loads when it is asked for.

    `lock` keeps other writers off their row until the transaction ends, as any transaction does on SQLite.
    """
    query = f"{RATER} FOR NO KEY UPDATE OF rater" if lock and connection.vendor == "postgresql" else RATER
    for status, task, *columns in _select(query, [code]):
        rater = _instance(Rater, columns)
        rater.study = Study.from_db(DEFAULT_DB_ALIAS, ["id", "status"], [rater.study_id, status])
        rater.plan = Plan.from_db(
            DEFAULT_DB_ALIAS, ["id", "task", "study_id"], [rater.plan_id, task, rater.study_id]
        )
        return rater
    return None


def find_round(place_id: int, number: int) -> RoundRow:
    """Load a place's round with its item and its slots, in one query."""
    rows = _select(ROUND, [place_id, number])
    slots = [
        SlotRow(slot, position, json.loads(lines), json.loads(turns), rendering)
        for slot, position, lines, turns, rendering, *_ in rows
    ]
    round_id, attention_score, *columns = rows[0][len(SlotRow._fields) :]
    return RoundRow(round_id, attention_score, _instance(Item, columns), slots)


def insert_row(model: type[Model], values: Mapping[str, float | str | None]) -> int:
    """Do what `create` does, for plain values, and return the row's id."""
    query, parameters = insertion(model, tuple(values), 1), list(values.values())
    if connection.vendor == "postgresql":
        return int(_select(f"{query} RETURNING id", parameters)[0][0])
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return int(cursor.lastrowid)


def update_rows(
    model: type[Model], where: Mapping[str, Sequence[int | str]], changes: Mapping[str, object]
) -> int:
    """Do what `filter(column__in=values, ...).update(**changes)` does, for columns of the model's own table."""
    database = connections[DEFAULT_DB_ALIAS]
    quote, fields = database.ops.quote_name, {field.name: field for field in model._meta.fields}
    values = [fields[name].get_db_prep_save(value, database) for name, value in changes.items()]
    sets = ", ".join(f"{quote(name)} = %s" for name in changes)
    tests = " AND ".join(f"{quote(name)} IN {_placeholders(len(allowed))}" for name, allowed in where.items())
    with database.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {sets} WHERE {tests}", [*values, *chain(*where.values())]
        )
        return int(cursor.rowcount)


def _select(query: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall())


def _instance(model: type[AnyModel], columns: list[Any]) -> AnyModel:
    """Make an instance from all of its table's columns, converted as the ORM would."""
    database = connections[DEFAULT_DB_ALIAS]
    for index, column, convert in _converters(model):
        columns[index] = convert(columns[index], column, database)
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in model._meta.fields], columns)


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Callable[..., Any]]]:
    columns = [field.get_col(model._meta.db_table) for field in model._meta.fields]
    return [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]


def _placeholders(count: int) -> str:
    return f"({', '.join(['%s'] * count)})"
