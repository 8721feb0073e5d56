"""Writing a backup of one moment, while raters go on."""

import io
import json
import logging
import os
import shutil
import sqlite3
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.files.storage import Storage, default_storage
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import FileField, Model
from django.utils import timezone

from d2s_eval.backups.layout import FILES, MANIFEST, ROWS_AT_ONCE, Summary, member_for, models_after
from d2s_eval.database import schema_lock
from d2s_eval.errors import Refusal
from d2s_eval.storage.files import DatabaseStorage

logger = logging.getLogger(__name__)

COPY = "copy"


def back_up(path: Path) -> Summary:
    """The database is saved as it is, without migrating it, so that a backup can come before an upgrade."""
    if path.exists():
        raise Refusal(f"{path} already exists, and is not overwritten. Choose another name.")
    if not MigrationRecorder(connection).has_table():
        raise Refusal("The database is empty, so nothing was saved. Check D2S_DATA_DIR and DATABASE_URL.")
    try:
        with TemporaryDirectory(prefix=f"{path.name}-", dir=path.parent) as scratch:
            unfinished = Path(scratch) / path.name
            unfinished.touch(mode=0o600)
            with unfinished.open("wb") as file:
                with _snapshot() as alias, ZipFile(file, "w", ZIP_DEFLATED) as archive:
                    summary = _write(archive, alias)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from None
    return summary


@contextmanager
def _snapshot() -> Iterator[str]:
    """The alias of a database in which nothing changes."""
    if connection.vendor != "sqlite":
        with schema_lock(), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield DEFAULT_DB_ALIAS
        return

    # With a rollback journal, a reader holds up every writer. So they wait only while the pages are copied.
    with TemporaryDirectory(prefix="backup-", dir=settings.DATA_DIR) as scratch:
        path = Path(scratch) / "copy.sqlite3"
        with closing(sqlite3.connect(path)) as copy, schema_lock():
            copy.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;")
            connection.connection.backup(copy)
        connections[COPY] = connection.copy(COPY)
        connections[COPY].settings_dict |= {"NAME": path, "OPTIONS": {}}
        with closing(connections[COPY]):
            yield COPY


def _write(archive: ZipFile, alias: str) -> Summary:
    migrations = sorted(MigrationRecorder(connections[alias]).applied_migrations())
    models = models_after(migrations)
    manifest = {"release": version("d2s-eval"), "saved_at": str(timezone.now()), "migrations": migrations}
    archive.writestr(MANIFEST, json.dumps(manifest))
    rows = sum(_write_table(archive, model, alias) for model in models)

    names = {
        name
        for model in models
        for field in model._meta.fields
        if isinstance(field, FileField)
        for name in model._base_manager.using(alias).values_list(field.name, flat=True)
        if name
    }
    storage = DatabaseStorage(alias) if isinstance(default_storage, DatabaseStorage) else default_storage
    return Summary(rows, sum(_write_file(archive, name, storage) for name in sorted(names)))


def _write_table(archive: ZipFile, model: type[Model], alias: str) -> int:
    fields = [field.attname for field in model._meta.fields]
    rows = model._base_manager.using(alias).order_by("pk").values_list(*fields)
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    count = 0
    with io.TextIOWrapper(archive.open(member_for(model), "w", force_zip64=True), "ascii") as lines:
        lines.write(f"{encode(fields)}\n")
        for row in rows.iterator(ROWS_AT_ONCE):
            lines.write(f"{encode(row)}\n")
            count += 1
    return count


def _as_text(value: object) -> str:
    """What a field's `to_python` takes back. Django's own encoder would cut times to the millisecond."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _write_file(archive: ZipFile, name: str, storage: Storage) -> bool:
    try:
        source = storage.open(name)
    except FileNotFoundError:  # A bucket is not in the snapshot, and the ratings must be saved all the same.
        logger.warning("The stored file %s has been deleted, and is not in the backup.", name)
        return False
    with source, archive.open(FILES + name, "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target)
    return True
