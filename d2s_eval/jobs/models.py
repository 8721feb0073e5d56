from collections.abc import Collection
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from d2s_eval.accounts.models import Workspace

LEASE = settings.JOB_LEASE
HEARTBEAT = LEASE * 0.15  # Five can be missed before the lease ends.
MAX_ATTEMPTS = 5  # Attempts count only while the job makes no progress.
ORPHANED = "What it was for has been deleted."


class Queue(models.TextChoices):
    GPU = "gpu"  # Models: on a GPU where there is one.
    CPU = "cpu"  # Short work, which must never wait behind a model.


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    RETRYABLE = (Status.FAILED, Status.CANCELLED)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="jobs")
    title = models.TextField()
    task = models.CharField(max_length=200)  # A name in `registry.TASKS`.
    arguments = models.JSONField()
    fingerprint = models.CharField(max_length=64)  # A digest of the task and its arguments.
    queue = models.CharField(max_length=10, choices=Queue)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    due_at = models.DateTimeField()  # When the sweeper steps in: the message is lost, or the lease has ended.
    lease = models.CharField(max_length=32, blank=True)
    worker = models.CharField(max_length=300, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # A part of the work is listed here once for each time that a worker died while processing it.
    suspects = models.JSONField(default=list)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    message = models.TextField(blank=True)  # The outcome, or the reason for a failure.
    result_path = models.TextField(blank=True)  # The page that shows what it made.
    result_label = models.TextField(blank=True)  # The text of the link to that page.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["status", "queue"])]
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "fingerprint"],
                condition=Q(status__in=["queued", "running"]),
                name="the_same_work_is_active_once",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def is_retryable(self) -> bool:
        return self.status in self.RETRYABLE and self.message != ORPHANED

    @cached_property
    def served_queues(self) -> Collection[str]:
        """List the queues that have a worker. A page of jobs asks once, and sets this on each."""
        return Worker.served_queues()

    @property
    def is_stranded(self) -> bool:
        """Tell whether the job waits for a queue that no worker serves."""
        return self.status == self.Status.QUEUED and self.queue not in self.served_queues


class Worker(models.Model):
    """A worker renews its row on every heartbeat."""

    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=10, choices=Queue)
    device = models.CharField(max_length=200)
    seen_at = models.DateTimeField()
    takes_work = models.BooleanField(default=True)  # It is busy, or messages reach it. See `pulse.py`.

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen_at__gt=timezone.now() - LEASE)

    @staticmethod
    def is_busy(name: str) -> bool:
        return Job.objects.filter(worker=name, status=Job.Status.RUNNING).exists()

    @classmethod
    def served_queues(cls) -> set[str]:
        return set(cls.alive().filter(takes_work=True).values_list("queue", flat=True))
