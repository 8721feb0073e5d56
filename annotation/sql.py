"""All the hand-written SQL of a rater's requests, where the ORM takes longer to build a query than to run it.

`tests/annotation/test_sql.py` holds each function equal to its ORM query, on SQLite and PostgreSQL.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

from django.db import connection
from django.db.models import Model

from annotation.models import Plan, Rater, Study
from d2s_eval.corpus.models import Item

ROWS_A_QUERY = 1_000  # A database takes only so many parameters.
RATER = """
    SELECT rater.*, study.status AS study_status, study.task
    FROM annotation_rater rater JOIN annotation_study study ON study.id = rater.study_id
    WHERE rater.code = %s
"""
ROUND = """
    SELECT slot.id AS slot_id, slot.position, slot.lines, slot.turns, slot.round_id, round.attention_score,
           output.rendering_id, item.source_rendering_id,
           item.id, item.paper_id, item.title, item.source, item.reference, item.in_deck, item.pages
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
    row: Any
    query = f"{RATER} FOR NO KEY UPDATE OF rater" if lock and connection.vendor == "postgresql" else RATER
    for row in Rater.objects.raw(query, [code]):
        row.study = Study.from_db(row._state.db, ["id", "status"], [row.study_id, row.study_status])
        row.plan = Plan.from_db(
            row._state.db, ["id", "task", "study_id"], [row.plan_id, row.task, row.study_id]
        )
        return cast(Rater, row)
    return None


def find_round(place_id: int, number: int) -> RoundRow:
    """Load a place's round with its item and its slots, in one query."""
    rows: list[Any] = list(Item.objects.raw(ROUND, [place_id, number]))
    slots = [
        SlotRow(row.slot_id, row.position, json.loads(row.lines), json.loads(row.turns), row.rendering_id)
        for row in rows
    ]
    item = rows[0]  # Each row is the item, with the other columns as attributes.
    return RoundRow(item.round_id, item.attention_score, item, slots)


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[float | str | None]]
) -> None:
    """Do what `bulk_create` does, for plain values. The database still checks every constraint."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    for first in range(0, len(rows), ROWS_A_QUERY):
        batch = rows[first : first + ROWS_A_QUERY]
        values = ", ".join([_placeholders(len(columns))] * len(batch))
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({names}) VALUES {values}", list(chain(*batch))
            )


def update_rows(
    model: type[Model], where: Mapping[str, Sequence[int | str]], changes: Mapping[str, object]
) -> int:
    """Do what `filter(column__in=values, ...).update(**changes)` does, for columns of the model's own table."""
    quote = connection.ops.quote_name
    fields = {field.name: field for field in model._meta.fields}
    values = [fields[name].get_db_prep_save(value, connection) for name, value in changes.items()]
    sets = ", ".join(f"{quote(name)} = %s" for name in changes)
    tests = " AND ".join(f"{quote(name)} IN {_placeholders(len(allowed))}" for name, allowed in where.items())
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {sets} WHERE {tests}", [*values, *chain(*where.values())]
        )
        return int(cursor.rowcount)


def _placeholders(count: int) -> str:
    return f"({', '.join(['%s'] * count)})"
