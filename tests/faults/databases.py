"""The two databases, read with plain SQL and their own integrity checks."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg

from tests.services import require


class SqliteDatabase:
    def __init__(self, path):
        self.path = path

    def query(self, sql):
        with closing(sqlite3.connect(self.path, timeout=30)) as connection:
            return connection.execute(sql).fetchall()

    def change(self, sql):
        with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            connection.execute(sql)

    def damage(self):
        found = self.query("PRAGMA integrity_check") + self.query("PRAGMA foreign_key_check")
        return [str(row) for row in found if row != ("ok",)]


class PostgresDatabase:
    def __init__(self, server):
        self.server, self.url = server, server.new_database()
        self.amcheck = require("pg_amcheck", *Path(server.pg_ctl).resolve().parent.glob("pg_amcheck"))

    def query(self, sql):
        with psycopg.connect(self.url) as connection:
            return connection.execute(sql).fetchall()

    def change(self, sql):
        with psycopg.connect(self.url) as connection:
            connection.execute(sql)

    def damage(self):
        command = [self.amcheck, "--install-missing", "--heapallindexed", self.url]
        check = subprocess.run(command, capture_output=True, text=True, timeout=120)
        return [check.stdout + check.stderr] if check.returncode else []

    def is_back(self):
        """Tell whether the server answers, and start it if it has given up, as it may on a full disk."""
        try:
            return bool(self.query("SELECT 1"))
        except psycopg.OperationalError:
            if not Path(self.server.folder, "data", "postmaster.pid").exists():
                self.server.start()
            return False
