"""Seeing the database as it is at one moment, without writing to it or to the data folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from d2s_eval.errors import Refusal
from d2s_eval.storage.data_folder import is_writable
from d2s_eval.storage.database import schema_lock

EMPTY = "The database is empty, so nothing was saved. Check D2S_DATA_DIR and DATABASE_URL."
COPY = "copy"
UNNAMED = "file:"  # SQLite unlinks such a database as it creates it, so not even a kill leaves it behind.
WAL_OFFSET, WAL_MARK = 18, b"\2"  # In the header of a database file.


def snapshot() -> AbstractContextManager[str]:
    """Give the alias of a database in which nothing changes."""
    return _sqlite_copy() if connection.vendor == "sqlite" else _repeatable_read()


@contextmanager
def _repeatable_read() -> Iterator[str]:
    with schema_lock(), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield DEFAULT_DB_ALIAS


@contextmanager
def _sqlite_copy() -> Iterator[str]:
    """Read from a copy, since under a rollback journal a long read would hold up every writer."""
    path = Path(connection.settings_dict["NAME"]).resolve()
    if not path.exists():
        raise Refusal(EMPTY)
    connections[COPY] = copy = connection.copy(COPY)
    copy.settings_dict |= {"NAME": UNNAMED, "OPTIONS": {"init_command": "PRAGMA journal_mode=OFF"}}
    with closing(copy):
        copy.ensure_connection()
        try:
            lock = schema_lock() if is_writable(settings.DATA_DIR) else nullcontext()
            with lock, closing(sqlite3.connect(_address(path), uri=True)) as source:
                source.backup(copy.connection)
        except (OSError, sqlite3.Error) as error:
            raise Refusal(
                f"Cannot copy {path} to the temporary folder, so nothing was saved: {error}."
            ) from None
        yield COPY


def _address(path: Path) -> str:
    """Give the URI by which to read the database, even in a read-only folder.

    A database in WAL mode is read through its log, which SQLite cannot create in such a folder.
    With no log, no process has the database open, so it can be read as a file that does not change.
    """
    if not is_writable(path.parent) and not Path(f"{path}-wal").exists():
        with path.open("rb") as file:
            if file.read(WAL_OFFSET + 1)[WAL_OFFSET:] == WAL_MARK:
                return f"{path.as_uri()}?immutable=1"
    return path.as_uri()
