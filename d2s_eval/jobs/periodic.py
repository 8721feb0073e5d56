"""Short chores that recur, such as polling another service. They leave no job behind, and wait behind none."""

import logging
import time
from datetime import timedelta

from django.db import connection
from django.utils.module_loading import import_string

from d2s_eval.jobs.models import Queue, Worker

logger = logging.getLogger(__name__)

# Each function takes no arguments, and is given with the pause between its runs. It must be safe to repeat,
# and to run beside itself, which can happen while one worker takes over from another.
CHORES: dict[str, timedelta] = {
    "annotation.prolific.following.follow_due": timedelta(seconds=5),
    "generation.imports.staging.clean_up_abandoned": timedelta(minutes=10),
}


class Chores:
    """One worker's timetable. Of all the workers, only the oldest on the `cpu` queue keeps it."""

    def __init__(self, worker: str) -> None:
        self._worker = worker
        self._due_at: dict[str, float] = {}

    def run_due(self) -> None:
        due = [path for path in CHORES if self._due_at.get(path, 0) <= time.monotonic()]
        if not due or not self._is_ours():
            return
        for path in due:
            try:
                import_string(path)()
            except Exception:  # One chore's failure must stop neither the others nor its own next run.
                logger.exception("%s failed, and will run again.", path)
            self._due_at[path] = time.monotonic() + CHORES[path].total_seconds()
        connection.close()  # The database may restart before the next run.

    def _is_ours(self) -> bool:
        oldest = Worker.alive().filter(queue=Queue.CPU).order_by("pk").first()
        return oldest is not None and oldest.name == self._worker
