"""What one action costs: its CPU time, the memory that it adds, and the longest that it holds the write lock."""

import json
import os
import resource
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from django.db import connection


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    locked_seconds: float  # Of CPU time, in its longest transaction.
    result: object


def cost_of(action: Callable[[], object]) -> Cost:
    """Run an action in a fork, so that it finds no cache or spare memory that another has left."""
    connection.close()
    reading, writing = os.pipe()
    if pid := os.fork():
        os.close(writing)
        with os.fdopen(reading) as pipe:
            reply = pipe.read()
        if os.waitpid(pid, 0)[1]:
            raise RuntimeError(reply)
        return Cost(*json.loads(reply))
    status = 1
    try:
        reply, status = json.dumps(_measured(action)), 0
    except BaseException:
        reply = traceback.format_exc()
    finally:
        with os.fdopen(writing, "w") as pipe:
            pipe.write(reply)
        os._exit(status)


def _measured(action: Callable[[], object]) -> Cost:
    seconds, megabytes = _used()
    with (
        Path(os.devnull).open("w") as unread,
        redirect_stdout(unread),
        redirect_stderr(unread),
        _locks() as locks,
    ):
        result = action()
    return Cost(_used()[0] - seconds, _used()[1] - megabytes, max(locks, default=0), result)


def _used() -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes so far, with those of children such as the readers of pictures."""
    usages = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(each.ru_utime + each.ru_stime for each in usages), max(
        each.ru_maxrss for each in usages
    ) / 1024


@contextmanager
def _locks() -> Iterator[list[float]]:
    """Collect each transaction's CPU seconds. Django turns autocommit off for just as long as one lasts."""
    seconds: list[float] = []
    began: list[float] = []
    set_autocommit = connection.set_autocommit

    def timed(autocommit: bool, **options: bool) -> None:
        if not autocommit:
            began.append(time.process_time())
        elif began:
            seconds.append(time.process_time() - began.pop())
        set_autocommit(autocommit, **options)  # This runs what waited for the commit.

    with patch.object(connection, "set_autocommit", timed):
        yield seconds
