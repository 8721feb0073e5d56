"""The queues and their workers. All workspaces share them, but each sees only its own jobs."""

from dataclasses import dataclass

from django.db.models import Count

from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs.models import Job, Queue, Worker


@dataclass(frozen=True)
class WorkerState:
    name: str
    device: str
    is_busy: bool
    job: Job | None  # This is None for another workspace's job.


@dataclass(frozen=True)
class QueueState:
    name: str
    waiting: int
    workers: list[WorkerState]


def queues(workspace: Workspace) -> list[QueueState]:
    waiting = dict(Job.objects.filter(status=Job.Status.QUEUED).values_list("queue").annotate(Count("pk")))
    running = {job.worker: job for job in Job.objects.filter(status=Job.Status.RUNNING).defer("arguments")}
    ours = {name: job for name, job in running.items() if job.workspace_id == workspace.pk}
    states = {queue: QueueState(queue, waiting.get(queue, 0), []) for queue in Queue.values}
    for each in Worker.alive().order_by("name"):
        state = WorkerState(each.name, each.device, each.name in running, ours.get(each.name))
        states[each.queue].workers.append(state)
    return list(states.values())
