"""Starting and stopping the web server and the workers, as children that cannot outlive us."""

import logging
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import Protocol

from django.conf import settings
from django.db import Error, connection

from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs.sweeper import retire
from d2s_eval.storage.data_folder import is_in_place

logger = logging.getLogger(__name__)

Process = subprocess.Popen[bytes]
GRACE_SECONDS = 5
AUTOMATIC = "automatic"  # This device means a GPU where there is one.


@contextmanager
def web_process(host: str, port: int, module: str = "d2s_eval.wsgi") -> Iterator[Process]:
    with _child(["web", module, host, str(port)]) as process:
        try:
            yield process
        finally:
            process.terminate()  # This lets the requests in flight finish.
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)


@contextmanager
def worker_process(queue: str, device: str = AUTOMATIC, **environment: str) -> Iterator[Process]:
    """Run a worker during the block. Its job, which may take hours, then goes back to its queue."""
    name = f"{queue}-{new_code()[:8]}@{socket.gethostname()}"
    has_died = False
    try:
        with _child(["worker", name, device, queue], environment) as process:
            try:
                yield process
            finally:
                has_died = process.poll() is not None
    finally:
        connection.close()  # The database may have restarted since it was last used.
        if not has_died:  # Otherwise its job may be the cause, and the attempt counts.
            with suppress(Error):  # Without the database, the end of its lease hands the job back.
                retire(name)


def program_process(command: Sequence[str]) -> AbstractContextManager[Process]:
    """Run another program during the block. All that it prints goes to its `stdout` pipe."""
    return _child(["program", *command], output=subprocess.PIPE)


class Kept(Protocol):
    def revive(self) -> None:
        """Start again whatever has ended. This is called twice a second, and must not wait."""


class KeptWorker(ExitStack):
    """A worker that is replaced when it dies."""

    def __init__(self, queue: str, device: str = AUTOMATIC) -> None:
        super().__init__()
        self._start = partial(worker_process, queue, device)
        self._process = self.enter_context(self._start())

    def revive(self) -> None:
        # While the data is away, a new worker could only fail.
        if (status := self._process.poll()) is not None and is_in_place(settings.DATA_DIR):
            logger.warning("A worker ended with status %s. Starting another.", status)
            self.close()
            self._process = self.enter_context(self._start())


def check_alive(processes: Iterable[Process]) -> None:
    if any(process.poll() is not None for process in processes):
        raise Refusal("The web server or a worker stopped by itself. Its last words are above.")


@contextmanager
def _child(
    arguments: Sequence[str], environment: dict[str, str] | None = None, output: int | None = None
) -> Iterator[Process]:
    # A user's own analysis.py would shadow our package, so children run in an empty folder, with -P.
    folder = settings.DATA_DIR / "run"
    folder.mkdir(parents=settings.SCALED_OUT, exist_ok=True)  # Scaled out, the data folder is only a cache.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "d2s_eval.server.child", *arguments],
        cwd=folder,
        env=os.environ | (environment or {}) | {"D2S_DATA_DIR": str(settings.DATA_DIR)},
        stdin=subprocess.PIPE,  # Nothing is written to it. The child watches for it to close.
        stdout=output or sys.__stderr__,
        process_group=0,  # Linux would give a new session an equal share of the CPU, whatever its `nice`.
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
