"""The CPU time and the memory of a server's processes."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import psutil


def family(pids: Iterable[int]) -> Iterator[psutil.Process]:
    for parent in map(psutil.Process, pids):
        yield parent
        yield from parent.children(recursive=True)


def cpu_seconds(pids: Iterable[int]) -> float:
    """Add up the processes' CPU time, including that of ended children such as PostgreSQL's backends."""
    total = 0.0
    for process in family(pids):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def settle(pids: Iterable[int], seconds: float = 60) -> None:
    """Wait until a server has stopped importing, vacuuming or finishing what it was last asked."""
    deadline, pids = time.monotonic() + seconds, list(pids)
    while time.monotonic() < deadline:
        before = cpu_seconds(pids)
        time.sleep(0.25)
        if cpu_seconds(pids) - before < 0.035:
            return
