"""Inserting plain values, where `bulk_create` spends far longer on each row than the database does."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model

ROWS_A_QUERY = 100  # A database takes only so many parameters.


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Do what `bulk_create` does, with JSON given as text. The database still checks every constraint."""
    if not rows:
        return
    rest = len(rows) % ROWS_A_QUERY
    starts = range(0, len(rows) - rest, ROWS_A_QUERY)
    with connection.cursor() as cursor:
        if full := [list(chain(*rows[first : first + ROWS_A_QUERY])) for first in starts]:
            cursor.executemany(insertion(model, tuple(columns), ROWS_A_QUERY), full)
        if rest:
            cursor.execute(insertion(model, tuple(columns), rest), list(chain(*rows[-rest:])))


@lru_cache(256)
def insertion(model: type[Model], columns: tuple[str, ...], count: int) -> str:
    """Write the statement that inserts `count` rows."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    places = f"({', '.join(['%s'] * len(columns))})"
    return f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([places] * count)}"
