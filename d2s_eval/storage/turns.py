"""Queueing a process's busiest requests for the database."""

import threading
from contextlib import AbstractContextManager, nullcontext

from django.db import connection

_TURN = threading.Lock()


def in_turn() -> AbstractContextManager[object]:
    """Take turns on SQLite, which has one writer. The others would poll for it in ever longer sleeps."""
    return _TURN if connection.vendor == "sqlite" else nullcontext()
