"""Finding out whether a worker takes work, by giving it some. A process can be alive and deaf to its queue."""

import logging

from celery.worker import state
from django.conf import settings

from d2s_eval.celery import app
from d2s_eval.jobs.models import HEARTBEAT, LEASE, Worker

logger = logging.getLogger(__name__)


class Pulse:
    """Taken on each heartbeat, in a worker's main process. An idle worker puts a ping in its own queue."""

    def __init__(self, worker: str, queue: str) -> None:
        self._worker, self._queue = worker, queue
        self._accepted = 0
        self._has_pinged = self._has_broker = False
        self._ignored = 0  # Heartbeats in a row at which a message waited, and this worker took none.

    def take(self) -> bool:
        """Tell whether this worker is busy, or its queue has been served since the last heartbeat."""
        accepted, self._accepted = self._accepted, state.all_total_count[0]
        # Celery's own list of running tasks goes stale while it waits for the broker.
        if Worker.is_busy(self._worker):
            self._ignored = 0
            return True
        has_worked, had_pinged = self._accepted > accepted, self._has_pinged
        waiting = self._ping()
        self._ignored = self._ignored + 1 if waiting and not has_worked else 0
        return waiting is not None and (has_worked or (had_pinged and not waiting))

    @property
    def is_stuck(self) -> bool:
        """Tell whether messages have been left waiting for a whole lease, or at the start for longer."""
        starting = 0 if self._accepted else settings.CELERY_WORKER_PROC_ALIVE_TIMEOUT
        return self._ignored * HEARTBEAT.total_seconds() > LEASE.total_seconds() + starting

    def _ping(self) -> int | None:
        """Count the waiting messages, and send a ping if there are none. Return None without the broker."""
        try:
            with app.connection_for_write(transport_options=settings.SENDING_OPTIONS) as broker:
                waiting: int = broker.default_channel.queue_declare(self._queue).message_count
                if not waiting:
                    app.send_task("ping", queue=self._queue, connection=broker)
        except Exception as error:  # Each broker has errors of its own.
            if self._has_broker:
                logger.warning("The broker is out of reach, so no job can begin: %s", error)
            self._has_pinged = self._has_broker = False
            return None
        self._has_pinged, self._has_broker = not waiting, True
        return waiting
