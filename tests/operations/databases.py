"""Reading an installation's SQLite file directly."""

import json
import lzma
import sqlite3
from contextlib import closing, suppress


def unpack(stored, folder):
    folder.mkdir(exist_ok=True)
    (folder / "d2s.sqlite3").write_bytes(lzma.decompress(stored.read_bytes()))
    return folder / "d2s.sqlite3"


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def contents(path):
    """Read every table, as a list of values for each column. PostgreSQL reorders the keys of JSON objects."""

    def parsed(cell):
        with suppress(ValueError, TypeError):
            return json.loads(cell) if cell[:1] in ("[", "{") else cell
        return cell

    def columns(table):
        names = [name for _, name, *_ in query(path, f"PRAGMA table_info({table})")]
        rows = query(path, f"SELECT * FROM {table} ORDER BY 1")
        return {name: [parsed(row[place]) for row in rows] for place, name in enumerate(names)}

    names = {name for (name,) in query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")}
    names -= {"django_migrations", "django_session", "sqlite_sequence", "storage_storedfile"}
    # An upgrade converts each .skops filter. No row then names the old file, so backups leave it out.
    files = dict(query(path, "SELECT name, content FROM storage_storedfile WHERE name NOT LIKE '%.skops'"))
    return {name: columns(name) for name in names} | {"files": files}
