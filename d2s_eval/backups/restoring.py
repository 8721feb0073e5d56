"""Loading a backup into a new database, whole or not at all."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from d2s_eval.backups.layout import (
    FILES,
    MANIFEST,
    ROWS_AT_ONCE,
    Migration,
    Summary,
    member_for,
    models_after,
)
from d2s_eval.errors import Refusal
from d2s_eval.storage.database import migrate, schema_lock


def restore(path: Path) -> Summary:
    """Rebuild the database as the backup's release had it, and then migrate it as any upgrade would."""
    with schema_lock(), _opened(path) as archive:
        if connection.introspection.table_names():
            raise Refusal(
                "This database is not empty, and nothing was restored. Point D2S_DATA_DIR at a new folder, or "
                "DATABASE_URL at a new database, and restore before you run any other command on it."
            )
        migrations = [(app, name) for app, name in json.loads(archive.read(MANIFEST))["migrations"]]
        models = models_after(migrations)
        # SQLite changes its schema inside a transaction only if foreign keys were switched off beforehand.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _create_tables(migrations)
            rows = _load_tables(archive, models)
            files = [member for member in archive.namelist() if member.startswith(FILES)]
            for member in files:
                _store(member.removeprefix(FILES), archive.read(member))
    migrate()
    return Summary(rows, len(files))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise Refusal(f"Cannot restore {path}: {error.strerror or error}.") from None
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, IntegrityError) as error:
        raise Refusal(f"{path} is damaged, or is not a backup, and nothing was restored: {error}") from None


def _create_tables(migrations: list[Migration]) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(
        migrations, [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    )


def _load_tables(archive: ZipFile, models: list[type[Model]]) -> int:
    connection.check_constraints()  # This also defers the constraints, if a migration made them immediate.
    with connection.cursor() as cursor:
        tables = [model._meta.db_table for model in models]
        for statement in connection.ops.sql_flush(no_style(), tables):  # Migrations may have added rows.
            cursor.execute(statement)
        rows = sum(_load_table(archive, model) for model in models)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    return rows


def _load_table(archive: ZipFile, model: type[Model]) -> int:
    """Insert a table's rows by SQL, since saving a model would stamp it with the present time."""
    quote, by_name = connection.ops.quote_name, {field.attname: field for field in model._meta.fields}
    count = 0
    with archive.open(member_for(model)) as lines, connection.cursor() as cursor:
        fields = [by_name[name] for name in json.loads(lines.readline())]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        while rows := [
            list(map(_prepared, fields, json.loads(line))) for line in islice(lines, ROWS_AT_ONCE)
        ]:
            try:
                cursor.executemany(insert, rows)
            except DataError as error:  # SQLite takes values that PostgreSQL does not.
                where = f"{model._meta.db_table}, in rows {count + 1:,} to {count + len(rows):,}"
                raise Refusal(
                    f"Nothing was restored. This database refuses a value of {where}: {error}"
                ) from None
            count += len(rows)
    return count


def _prepared(field: "Field[Any, Any]", value: object) -> Any:
    if value is None and field.null:  # Otherwise it is JSON's own null.
        return None
    return field.get_db_prep_value(field.to_python(value), connection)


def _store(name: str, content: bytes) -> None:
    if not default_storage.exists(name):
        default_storage.save(name, ContentFile(content))
        return
    with default_storage.open(name) as present:  # The bucket may have outlived its database.
        if present.read() != content:
            raise Refusal(
                f"The bucket holds another file as {name}, and nothing was restored. Use a new bucket."
            )
