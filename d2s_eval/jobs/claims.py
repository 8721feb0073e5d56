"""A running task's hold on its job."""

from collections import Counter
from collections.abc import Iterable

from django.utils import timezone

from d2s_eval.jobs.models import LEASE, Job
from d2s_eval.jobs.queueing import Outcome


class LeaseLost(Exception):
    """The job was cancelled, or given to another worker."""


class Claim:
    """A worker's lease on a job. Most tasks only call it, to report their progress."""

    def __init__(self, job: Job, lease: str) -> None:
        self._job = job
        self._row = Job.objects.filter(pk=job.pk, lease=lease, status=Job.Status.RUNNING)
        # For each part of the work, this counts the workers that died while processing it.
        self.deaths = Counter(job.suspects)

    def __call__(self, done: int, total: int) -> None:
        # Getting further than the last attempt shows that this job was not what ended it.
        forgiven = {"attempts": 1} if done > self._job.done else {}
        self._update(done=done, total=total, **forgiven)

    def take_up(self, parts: Iterable[int]) -> None:
        """Record the current parts, so that a crash can be blamed on them."""
        self._update(suspects=[*self._job.suspects, *parts])

    @property
    def is_held(self) -> bool:
        return self._row.exists()

    def renew(self) -> None:
        self._row.update(due_at=timezone.now() + LEASE)

    def end(self, status: Job.Status, result: Outcome | str | None) -> None:
        outcome = result if isinstance(result, Outcome) else Outcome(result or "")
        self._row.update(
            status=status, message=outcome.message, result_path=outcome.path, result_label=outcome.label
        )

    def _update(self, **fields: object) -> None:
        if not self._row.update(**fields):
            raise LeaseLost
