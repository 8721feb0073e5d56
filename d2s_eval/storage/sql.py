"""For the few writes that every round makes, where building the query costs more than running it."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain

from django.db import connection
from django.db.models import Model

_TURN = threading.Lock()


def in_turn() -> AbstractContextManager[object]:
    """SQLite has one writer, and the others poll for it in ever longer sleeps. Queueing here is far quicker."""
    return _TURN if connection.vendor == "sqlite" else nullcontext()


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[int | str]]) -> None:
    """`bulk_create` for plain values. The database still checks every constraint."""
    if not rows:
        return
    names = ", ".join(map(connection.ops.quote_name, columns))
    values = ", ".join([_placeholders(len(columns))] * len(rows))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) VALUES {values}", list(chain(*rows)))


def update_rows(
    model: type[Model], where: Mapping[str, Sequence[int | str]], changes: Mapping[str, object]
) -> int:
    """`filter(column__in=values, ...).update(**changes)`, for columns of the model's own table."""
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
