"""For the few writes that every round makes, where building the query costs more than running it."""

from collections.abc import Sequence
from itertools import chain

from django.db import connection
from django.db.models import Model


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[int | str]]) -> None:
    """`bulk_create` for plain values, ten times as fast. The database still checks every constraint."""
    if not rows:
        return
    names = ", ".join(map(connection.ops.quote_name, columns))
    values = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * len(rows))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) VALUES {values}", list(chain(*rows)))
