"""Getting the database ready, however many processes start at once."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import disk_usage

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from d2s_eval.storage.data_folder import is_writable, pin, require_writable
from d2s_eval.storage.keys import check_key

logger = logging.getLogger(__name__)

ADVISORY_LOCK = 0xD25E7A1  # Any number will do, as long as every process uses the same.
LEAST_FREE_BYTES = 1_000_000


def migrate() -> None:
    """Make the database ready for this process, so that no command needs a set-up step."""
    update_schema()
    if settings.SCALED_OUT:
        check_key()


def pin_data() -> None:
    """Tie a command that keeps running to its data folder and its SQLite file, in case they are moved."""
    folders = [] if settings.SCALED_OUT else [settings.DATA_DIR]
    pin(*folders, *([_sqlite_file()] if connection.vendor == "sqlite" else []))


def can_store() -> bool:
    """Tell whether the database would take an answer, as far as that can be seen without writing one."""
    if connection.vendor != "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SHOW transaction_read_only")
            return bool(cursor.fetchone()[0] == "off")
    file = _sqlite_file()
    return os.access(file, os.W_OK) and is_writable(file.parent) and disk_usage(file).free >= LEAST_FREE_BYTES


def _sqlite_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def describe_database() -> str:
    """Name the database, for a starting process to print, so that wrong settings are noticed."""
    name, host = connection.settings_dict["NAME"], connection.settings_dict["HOST"]
    return (
        str(name)
        if connection.vendor == "sqlite"
        else f"the PostgreSQL database {name} on {host or 'this machine'}"
    )


def erase_from_log() -> None:
    """Empty SQLite's write-ahead log once this transaction commits, since it still holds what was deleted."""
    if connection.vendor == "sqlite":
        transaction.on_commit(_checkpoint, robust=True)


def _checkpoint() -> None:
    with connection.cursor() as cursor:
        is_blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_blocked:
        logger.warning("A long read kept SQLite's log from being emptied. Stopping the server will empty it.")


def update_schema() -> None:
    require_writable(settings.DATA_DIR)
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with schema_lock():  # Whoever had to wait for it finds nothing left to do.
            call_command("migrate", verbosity=0)


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        require_writable(settings.DATA_DIR)
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
