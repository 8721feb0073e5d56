"""The signals by which this app asks the higher ones what depends on a paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.dispatch import Signal


@dataclass(frozen=True)
class Derived:
    """Rows that were computed from a corpus and can be computed again, so that a change may discard them."""

    name: str
    rows: Sequence[QuerySet[Any]]  # In an order to delete them in. All that point at the items are listed.


# Sent with `paper`, before it is replaced. A receiver that knows its items by id alone returns its own name.
finding_users = Signal()

# Sent with `corpus` and those of its `items` that are to go. A receiver returns a `Derived`.
finding_derived = Signal()
