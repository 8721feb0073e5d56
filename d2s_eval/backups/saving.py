"""Writing a backup of one moment, while raters go on."""

import io
import json
import logging
import os
import shutil
from base64 import b64encode
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import Storage, default_storage
from django.db import connections
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import FileField, Model
from django.utils import timezone

from d2s_eval.backups.layout import FILES, MANIFEST, ROWS_AT_ONCE, Summary, member_for, models_after
from d2s_eval.backups.snapshots import EMPTY, snapshot
from d2s_eval.errors import Refusal
from d2s_eval.storage.files import DatabaseStorage

logger = logging.getLogger(__name__)


def back_up(path: Path) -> Summary:
    """Save the database as it is, without migrating it, so that a backup can come before an upgrade."""
    if path.exists():
        raise Refusal(f"{path} already exists, and is not overwritten. Choose another name.")
    try:
        # This file has no name, so a process that is killed leaves no copy of the data behind.
        with TemporaryFile(dir=path.parent) as file:
            with snapshot() as alias, ZipFile(file, "w", ZIP_DEFLATED) as archive:
                summary = _write(archive, alias)
            _store(file, path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None
    return summary


def _store(finished: IO[bytes], path: Path) -> None:
    """Give the backup its name only once it is whole on the disk."""
    with TemporaryDirectory(prefix=f"{path.name}-unfinished-", dir=path.parent) as scratch:
        unfinished = Path(scratch) / path.name
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            finished.seek(0)
            shutil.copyfileobj(finished, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def _write(archive: ZipFile, alias: str) -> Summary:
    migrations = sorted(MigrationRecorder(connections[alias]).applied_migrations())
    if not migrations:
        raise Refusal(EMPTY)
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
    """Encode a value for its field's `to_python`. Django's own encoder would cut times to the millisecond."""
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
