"""The product's processes in each mode, and the servers that they need."""

import json
import os
import secrets
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

import psutil

from tests.faults.databases import PostgresDatabase, SqliteDatabase
from tests.installation import ROOT, Installation
from tests.services import Postgres, Redis, fetch, free_port, running

MODES = ("embedded", "shared")
WORKER = ("worker", "--queue", "gpu", "--device", "cpu")


class Service:
    """A command that keeps running, and all that it starts."""

    def __init__(self, installation, *arguments):
        self.installation, self.arguments = installation, arguments
        self.is_killed = False

    def start(self):
        self.running = self.installation.start(*self.arguments)
        self.is_killed = False

    def processes(self):
        if self.running.process.poll() is not None:
            return []
        command = psutil.Process(self.running.process.pid)
        return [command, *command.children(recursive=True)]

    def stop(self):
        """Kill every process, so that nothing can tidy up."""
        self.is_killed = True
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.running.process.wait()

    @property
    def has_stopped(self):
        """Tell whether it has stopped by itself."""
        return not self.is_killed and self.running.process.poll() is not None


@dataclass
class Deployment:
    port: int
    web: Service
    workers: list[Service]  # Those that were started apart from the web server.
    database: SqliteDatabase | PostgresDatabase
    signals: Path  # The folder through which the stand-in writer is watched and hurried.
    redis: Redis | None = None

    @property
    def services(self):
        return [self.web, *self.workers]

    @property
    def installation(self):
        return self.web.installation

    def writers(self):
        """List the processes that have begun a slide since `forget_writers`."""
        pids = {int(path.stem) for path in self.signals.glob("*.writing")}
        return [
            process for service in self.services for process in service.processes() if process.pid in pids
        ]

    def forget_writers(self):
        for path in self.signals.glob("*.writing"):
            path.unlink()

    def health(self):
        """Return the status of `/health/`, and the queues that it says take work."""
        try:
            status, text, _ = fetch(f"http://127.0.0.1:{self.port}/health/")
        except (OSError, HTTPException):
            return None, set()
        return status, {queue for queue, is_served in (json.loads(text)["queues"] or {}).items() if is_served}

    def hurry(self):
        (self.signals / "hurry").touch()


@contextmanager
def deployed(mode, folder, volume, lease):
    """Deploy a mode, with two workers for generation. Data goes in `volume`, and logs in `folder`."""
    port, signals = free_port(), folder / "signals"
    signals.mkdir()
    environment = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY", "D2S_PUBLIC_URL"], "") | {
        "PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).with_name("site"), ROOT])),
        "FAULT_SIGNALS": str(signals),
        "D2S_LEASE_SECONDS": str(lease),
    }

    def service(name, *arguments):
        (folder / name).mkdir()
        data = volume / (name if mode == "shared" else "data")
        return Service(Installation(folder / name, D2S_DATA_DIR=str(data), **environment), *arguments)

    if mode == "embedded":
        web, workers = service("web", "serve", "--port", port), [service("worker", *WORKER)]
        yield Deployment(port, web, workers, SqliteDatabase(volume / "data" / "d2s.sqlite3"), signals)
        return

    (volume / "postgres").mkdir()
    with ExitStack() as stack:
        redis = stack.enter_context(running(Redis(folder)))
        database = PostgresDatabase(stack.enter_context(running(Postgres(volume / "postgres"))))
        environment |= {
            "DATABASE_URL": database.url,
            "REDIS_URL": redis.url,
            "SECRET_KEY": secrets.token_urlsafe(50),
        }
        web = service("web", "serve", "--no-worker", "--port", port)
        workers = [service(f"worker-{number}", *WORKER) for number in (1, 2)]
        yield Deployment(port, web, workers, database, signals, redis)
