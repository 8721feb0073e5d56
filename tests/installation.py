"""Running `d2s-eval` as a user does."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.services import free_port, wait_until

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
SUMMARIES = ROOT / "fixtures" / "summaries.csv"


@cache
def migrated_sqlite():
    """Return the bytes of a new SQLite database. Copying them is far quicker than migrating another."""
    with TemporaryDirectory() as folder:
        installation = Installation(Path(folder), empty=True)
        installation.run("migrate")
        return installation.database.read_bytes()


def migrated_postgres(server):
    """Return the URL of a new PostgreSQL database that is migrated."""
    return server.new_database(template=_postgres_template(server))


@cache
def _postgres_template(server):
    with TemporaryDirectory() as folder:
        Installation(Path(folder), DATABASE_URL=(url := server.new_database())).run("migrate")
    return url.rpartition("/")[2]


class Installation:
    """A data folder, and the commands started on it. Unless it is `empty`, its SQLite database is migrated."""

    def __init__(self, folder, *, empty=False, **environment):
        self.folder, self.empty = folder, empty
        self.environment = (
            os.environ | {"D2S_DATA_DIR": str(folder / "data"), "DATABASE_URL": ""} | environment
        )
        self.database = Path(self.environment["D2S_DATA_DIR"], "d2s.sqlite3")
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for running in self.started:
            running.stop()

    def run(self, *arguments, check=True):
        self._copy_database()
        command = [*COMMAND, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def start(self, *arguments):
        self._copy_database()
        self.started.append(Running(self, arguments, self.folder / f"log-{len(self.started)}.txt"))
        return self.started[-1]

    def serve(self, command="serve", *arguments, port=None, seconds=60):
        """Start `serve` or `demo`, and wait until it answers."""
        port = port or free_port()
        running = self.start(command, "--port", port, *arguments)
        running.port, running.url = port, f"http://127.0.0.1:{port}"
        running.expect("Ctrl-C", seconds)
        return running

    def _copy_database(self):
        if not (self.empty or self.environment["DATABASE_URL"] or self.database.exists()):
            self.database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database.write_bytes(migrated_sqlite())


class Running:
    def __init__(self, installation, arguments, log):
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                env=installation.environment,
                cwd=installation.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def expect(self, pattern, seconds=60):
        def found():
            has_ended = self.process.poll() is not None
            match = re.search(pattern, self.log.read_text())
            assert match or not has_ended, self.log.read_text()
            return match

        return wait_until(found, seconds)

    def link(self, label):
        return self.expect(rf"{label}.*: (http\S+)")[1]

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)
