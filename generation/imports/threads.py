"""Sharing a web process with raters while an upload is read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

USUAL_SWITCH_SECONDS = sys.getswitchinterval()
EAGER_SWITCH_SECONDS = 0.0002


@contextmanager
def giving_way() -> Iterator[None]:
    """Hand Python's lock to other threads sooner while a request parses files.

    A rater's request waits for that lock after each of its many calls to the database.
    """
    sys.setswitchinterval(EAGER_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(USUAL_SWITCH_SECONDS)
