"""Writing many rows in short transactions, so that SQLite's other writers get their turns."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

Row = TypeVar("Row")

BATCH_ROWS = 3_000
BATCH_CHARACTERS = 2_000_000
DELETED_AT_ONCE = 500
LONGEST_PAUSE = 0.12  # A waiting writer asks again after about as long as it has waited, and at most 0.1 s.


@contextmanager
def short_transaction() -> Iterator[None]:
    """Commit the block, then stand back long enough for a waiting writer to notice."""
    with transaction.atomic():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - began, LONGEST_PAUSE))


def batched(sized_rows: Iterable[tuple[Row, int]]) -> Iterator[list[Row]]:
    """Group rows, each given with its number of characters, so that no group is slow to write."""
    batch: list[Row] = []
    characters = 0
    for row, size in sized_rows:
        batch.append(row)
        characters += size
        if len(batch) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def delete_in_batches(rows: QuerySet[Any], size: int = DELETED_AT_ONCE) -> None:
    while ids := list(rows.order_by().values_list("pk", flat=True)[:size]):
        with short_transaction():
            rows.model.objects.filter(pk__in=ids).delete()
