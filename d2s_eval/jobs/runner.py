"""Running a job under a lease, so that a message may arrive twice, or never, and do no harm."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery import Task
from django.db import DatabaseError, OperationalError, connection
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from d2s_eval.celery import app
from d2s_eval.codes import new_code
from d2s_eval.errors import USER_ERRORS
from d2s_eval.jobs.models import HEARTBEAT, LEASE, Job

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The job was cancelled, or given to another worker."""


@app.task(name="run_job", bind=True)  # type: ignore[untyped-decorator]
def run_job(self: Task, job_id: int) -> None:
    run(job_id, worker=self.request.hostname)


def run(job_id: int, worker: str) -> None:
    lease = new_code()
    claimed = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).update(
        status=Job.Status.RUNNING,
        lease=lease,
        worker=worker,
        attempts=F("attempts") + 1,
        due_at=timezone.now() + LEASE,
    )
    if not claimed:
        return
    job = Job.objects.get(pk=job_id)
    ours = Job.objects.filter(pk=job_id, lease=lease, status=Job.Status.RUNNING)

    def progress(done: int, total: int) -> None:
        if not ours.update(done=done, total=total):
            raise LeaseLost

    try:
        with repeating(lambda: ours.update(due_at=timezone.now() + LEASE)):
            message = import_string(job.task)(progress, **job.arguments)
    except LeaseLost:
        pass
    except OperationalError:
        logger.exception("Job %s lost the database. It runs again when its lease ends.", job_id)
    except USER_ERRORS as error:
        ours.update(status=Job.Status.FAILED, message=str(error))
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        ours.update(status=Job.Status.FAILED, message=f"{type(error).__name__}: {error}")
    else:
        ours.update(status=Job.Status.DONE, message=message or "")


@contextmanager
def repeating(action: Callable[[], object]) -> Iterator[None]:
    """Do `action` on every heartbeat, in a thread, for as long as the block runs."""
    finished = threading.Event()

    def repeat() -> None:
        while not finished.wait(HEARTBEAT.total_seconds()):
            try:
                action()
            except DatabaseError as error:
                logger.warning("A heartbeat was missed: %s", error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
