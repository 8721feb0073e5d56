"""Installing a peer in an environment of its own, and running its server."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from benchmarks.load.client import Failure
from benchmarks.load.usage import family
from tests.services import is_listening, wait_until

PYTHON = os.environ.get("PEERS_PYTHON", "3.12")


def install(package: str, version: str) -> Path:
    """Install a peer if need be, and return the folder of its environment's programs."""
    home = user_cache_path("d2s-eval-peers") / f"{package}-{version}"
    if not (done := home / "installed").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", PYTHON, home], check=True)
        subprocess.run([*uv, "pip", "install", "--python", home, f"{package}=={version}"], check=True)
        done.touch()
    return home / "bin"


def postmaster(folder: str) -> int:
    return int(Path(folder, "data", "postmaster.pid").read_text().split()[0])


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="d2s-load-") as folder:
        yield Path(folder)


@contextmanager
def serving(command: list[str | Path], port: int, folder: Path, **environment: str) -> Iterator[int]:
    """Run a server, and yield its process id once it listens."""
    log = folder / "log.txt"
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=output, stderr=output
        ) as server,
    ):
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port), 600)
            if server.poll() is not None:
                raise Failure(log.read_text())
            yield server.pid
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in list(family([server.pid])):
                    process.kill()
