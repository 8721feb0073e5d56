"""Committing several requests' writes at once on SQLite, which has one writer and flushes each commit to disk.

The requests of one process queue here. The first to find no leader runs them all in one transaction, and none of
them returns before it is committed. Leaders in different processes take turns by a lock on the database's folder,
since SQLite's own waiting is by ever longer sleeps.
"""

import fcntl
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from django.db import connection, transaction

Result = TypeVar("Result")


@dataclass(eq=False)
class Write:
    action: Callable[[], Any]
    context: Context = field(default_factory=copy_context)  # The request's context variables.
    result: Any = None
    error: BaseException | None = None
    is_done: bool = False


class Group:
    def __init__(self) -> None:
        self.waiting: deque[Write] = deque()
        self._changed = threading.Condition()
        self._has_leader = False

    def carry_out(self, write: Write) -> None:
        self.waiting.append(write)
        while self._take_lead(write):
            try:
                self._commit_waiting()
            finally:
                with self._changed:
                    self._has_leader = False
                    self._changed.notify_all()

    def _take_lead(self, write: Write) -> bool:
        """Wait until the write is done, or until this thread must lead. Return whether it must."""
        with self._changed:
            self._changed.wait_for(lambda: write.is_done or not self._has_leader)
            if not write.is_done:
                self._has_leader = True
            return not write.is_done

    def _commit_waiting(self) -> None:
        taken = [self.waiting.popleft()]
        running = None
        try:
            connection.ensure_connection()  # This refuses a database that has been moved away.
            with _turn(), transaction.atomic():
                for running in taken:
                    running.result = running.context.run(running.action)
                    if transaction.get_rollback():
                        raise transaction.TransactionManagementError("An action hid a database error.")
                    if self.waiting:
                        taken.append(self.waiting.popleft())
                running = None
        except BaseException as error:
            if running:  # Only this one is at fault. The others were rolled back with it, and run again.
                self.waiting.extendleft(each for each in reversed(taken) if each is not running)
                taken = [running]
            else:  # The database cannot be written, and nobody should wait to find that out again.
                taken += [self.waiting.popleft() for _ in range(len(self.waiting))]
            for write in taken:
                write.error = error
        for write in taken:
            write.is_done = True


_GROUP = Group()


def committed(action: Callable[[], Result]) -> Result:
    """Call a short action that writes, and return its result once what it wrote is on disk.

    It may run in another thread, and again after a rollback, so it must load whatever it changes. It must open its
    own transaction where it needs one, since on PostgreSQL it is simply called.
    """
    if connection.vendor != "sqlite":
        return action()
    if connection.in_atomic_block:  # The caller commits, so no other request's write may depend on it.
        with transaction.atomic():
            return action()
    write = Write(action)
    _GROUP.carry_out(write)
    if write.error:
        raise write.error
    return cast(Result, write.result)


@contextmanager
def _turn() -> Iterator[None]:
    # Closing the database file itself would drop every lock that SQLite holds on it in this process.
    folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
