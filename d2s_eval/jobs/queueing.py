"""Queueing, retrying and cancelling jobs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import HEARTBEAT, ORPHANED, Job, Queue
from d2s_eval.jobs.registry import task_name

logger = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # It takes how much is done, and the total.


@dataclass(frozen=True)
class Outcome:
    """A task returns this to give its job a line of text and a link to what it made."""

    message: str
    path: str = ""
    label: str = "See the result"


def enqueue(
    task: Callable[..., Outcome | str | None],
    *,
    workspace: Workspace,
    queue: Queue,
    title: str,
    once: bool = False,
    **arguments: object,
) -> Job:
    """Have a worker call `task(progress, **arguments)`, or join the same call if it is already under way.

    With `once`, the same call is not made again even after it has ended.

    The task must be listed in `registry.TASKS`. It may be run again after a crash, so it must be safe to repeat.
    It may return a line for the job's card, or an `Outcome`.
    """
    name = task_name(task)
    job, created = Job.objects.filter(status__in=Job.Status.values if once else Job.ACTIVE).get_or_create(
        workspace=workspace,
        fingerprint=digest([name, arguments]),
        defaults={
            "task": name,
            "arguments": arguments,
            "queue": queue,
            "title": title,
            "due_at": timezone.now() + HEARTBEAT,
        },
    )
    if created:
        transaction.on_commit(partial(send, job.pk, queue))
    return job


def send(job_id: int, queue: str) -> bool:
    """Publish a job's id, and tell whether that worked. The timeout is short, since a request may be waiting."""
    from d2s_eval.celery import app  # Imported here to keep start-up quick.

    try:
        with app.connection_for_write(transport_options=settings.SENDING_OPTIONS) as broker:
            app.send_task("run_job", args=[job_id], queue=queue, connection=broker)
    except Exception as error:  # Each broker has errors of its own, and none of them may fail a request.
        logger.warning("Job %s will be sent again, since the broker did not take it: %s", job_id, error)
        return False
    return True


def retry(job: Job) -> None:
    """Give a failed or cancelled job a fresh start. What it has stored is kept."""
    try:
        with transaction.atomic():
            if (
                Job.objects.filter(pk=job.pk, status__in=Job.RETRYABLE)
                .exclude(message=ORPHANED)
                .update(
                    status=Job.Status.QUEUED,
                    attempts=0,
                    suspects=[],
                    message="",
                    due_at=timezone.now() + HEARTBEAT,
                )
            ):
                transaction.on_commit(partial(send, job.pk, job.queue))
    except IntegrityError:
        raise Refusal("The same work has been asked for again, and is already under way.") from None


def cancel(job: Job) -> None:
    """Cancel a job. A running task stops when it next reports progress, and keeps what it has stored."""
    Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(status=Job.Status.CANCELLED)
