"""Running a job under a lease, so that a message may arrive twice, or never, and do no harm."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery import Task
from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import F
from django.utils import timezone

from d2s_eval.celery import app
from d2s_eval.errors import USER_ERRORS
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs.claims import Claim, LeaseLost
from d2s_eval.jobs.models import HEARTBEAT, LEASE, MAX_ATTEMPTS, Job
from d2s_eval.jobs.registry import load_task

logger = logging.getLogger(__name__)


@app.task(name="run_job", bind=True)  # type: ignore[untyped-decorator]
def run_job(self: Task, job_id: int) -> None:
    # An error in a page that a job visits reaches the job, and is logged only if the job is still wanted.
    logging.getLogger("django.request").disabled = True
    try:
        run(job_id, worker=self.request.hostname)
    except (InterfaceError, OperationalError) as error:
        logger.warning("Job %s lost the database, and will run again: %s", job_id, error)
    finally:
        connection.close()  # The database may restart before the next job.


@app.task(name="ping")  # type: ignore[untyped-decorator]
def ping() -> None:
    """Do nothing. That it was taken from the queue shows that a job would be."""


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
    claim, started = Claim(job, lease), time.monotonic()
    logger.info("Job %s (%s) started on %s, attempt %s.", job_id, job.task, worker, job.attempts)
    try:
        with repeating(claim.renew):
            status, result = Job.Status.DONE, load_task(job.task)(claim, **job.arguments)
    except LeaseLost:
        logger.info("Job %s was cancelled, or given to another worker.", job_id)
        return
    except (InterfaceError, OperationalError):
        raise  # It runs again when its lease ends.
    except USER_ERRORS as error:
        status, result = Job.Status.FAILED, str(error)
    except Exception as error:
        if not claim.is_held:  # Most likely, what it worked on was deleted under it.
            logger.info("Job %s was cancelled, or given to another worker.", job_id)
            return
        logger.exception("Job %s raised an error.", job_id)
        if isinstance(error, OSError) and error.errno == errno.ENOSPC and job.attempts < MAX_ATTEMPTS:
            return  # There may be room again by the time that its lease ends.
        status, result = Job.Status.FAILED, f"{type(error).__name__}: {error}"
    claim.end(status, result)
    logger.info("Job %s ended after %.1f s: %s.", job_id, time.monotonic() - started, status)


def beat(action: Callable[[], object]) -> None:
    try:
        action()
    except Error as error:
        logger.warning("A heartbeat was missed: %s", error)
        connection.close()  # The next one connects afresh.


@contextmanager
def repeating(action: Callable[[], object]) -> Iterator[None]:
    """Do `action` on every heartbeat, in a thread, for as long as the block runs."""
    finished = threading.Event()

    def repeat() -> None:
        while not finished.wait(HEARTBEAT.total_seconds()):
            beat(action)
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
