"""Recovery: every worker looks for jobs whose message was lost or whose worker died."""

from django.db.models import F
from django.utils import timezone

from d2s_eval.jobs.models import HEARTBEAT, LEASE, MAX_ATTEMPTS, Job, Worker
from d2s_eval.jobs.queueing import send


def sweep(worker: str, queue: str, device: str = "cpu", *, takes_work: bool = True) -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=worker).update(seen_at=now, takes_work=takes_work):
        Worker.objects.filter(
            seen_at__lt=now - LEASE
        ).delete()  # A worker that was only slow registers again.
        Worker.objects.create(name=worker, queue=queue, device=device, seen_at=now, takes_work=takes_work)

    due = Job.objects.filter(queue=queue, status__in=Job.ACTIVE, due_at__lte=now)
    if not due.exists():
        return
    abandoned = due.filter(status=Job.Status.RUNNING)
    abandoned.filter(attempts__gte=MAX_ATTEMPTS).update(
        status=Job.Status.FAILED,
        message=f"Its worker died or lost the database {MAX_ATTEMPTS} times in a row. It may have run out of memory.",
    )
    abandoned.update(status=Job.Status.QUEUED)

    # A busy worker sends nothing, or messages would pile up behind a long job.
    if not Worker.is_busy(worker):
        for job_id in list(due.order_by("pk").values_list("pk", flat=True)):
            if due.filter(pk=job_id).update(due_at=now + HEARTBEAT) and not send(job_id, queue):
                return  # Waiting for a dead broker once for each job would hold up the heartbeat.


def retire(worker: str) -> None:
    """Hand back the job of a worker that was stopped on purpose. That does not count as an attempt."""
    Job.objects.filter(worker=worker, status=Job.Status.RUNNING).update(
        status=Job.Status.QUEUED, attempts=F("attempts") - 1, suspects=[], due_at=timezone.now()
    )
    Worker.objects.filter(name=worker).delete()
