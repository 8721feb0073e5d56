"""Opening, piloting and adding places from a web process: at once where that is quick, and otherwise in a job."""

from typing import Literal

from annotation.lifecycle import open_study, require_status
from annotation.models import Study
from annotation.rating import lifecycle
from annotation.rating.checks.stored import QUICK_ROUNDS, is_quick
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest, new_code
from d2s_eval.jobs.models import Job, Queue, Worker
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.jobs.registry import task_name
from d2s_eval.wording import counted

Start = Literal["open", "pilot"]


def has_worker() -> bool:
    return Queue.CPU in Worker.served_queues()


def starts_in_a_job(study: Study) -> bool:
    return not study.is_frozen and not is_quick(study) and has_worker()


def start(study: Study, how: Start, by: User) -> Job | None:
    """Open a study, or start its pilot. Return the job that will, unless it is done already."""
    if how == "pilot":
        require_status(study, *lifecycle.PILOTING)
    if not starts_in_a_job(study):
        (open_study if how == "open" else lifecycle.start_pilot)(study, by=by)
        return None
    return enqueue(
        start_study,
        workspace=study.workspace,
        queue=Queue.CPU,
        title=f"Open {study}" if how == "open" else f"Start a pilot of {study}",
        study_id=study.pk,
        how=how,
        design=digest(study.settings),
        user_id=by.pk,
    )


def start_study(
    progress: Progress, study_id: int, how: Start, design: str, user_id: int | None
) -> Outcome | None:
    study = Study.objects.filter(pk=study_id).first()
    if study is None:
        return None
    if digest(study.settings) != design:
        raise Refusal("The design has been changed since this was asked for. Look at it, and ask again.")
    by = User.objects.filter(pk=user_id).first() if user_id else None
    if how == "open" and not study.is_frozen:
        lifecycle.open_first(study, by=by, progress=progress)
    elif how == "pilot" and study.status == Study.Status.DRAFT:
        lifecycle.start_pilot(study, by=by, progress=progress)
    return Outcome("", study.get_absolute_url(), "See the study")


def start_adding(study: Study, count: int, by: User) -> tuple[Job | None, list[Job]]:
    """Add places. Return the job that will, unless that is done, and any jobs that must write outputs first."""
    lifecycle.require_room_for(study, count)
    # A plan that an earlier release stored has no batches, and must be replayed once.
    is_little = count * study.design_as(Design).rounds <= QUICK_ROUNDS and study.batches.exists()
    if is_little or not has_worker():
        return None, lifecycle.add_places(study, count, by=by)
    job = enqueue(
        add_places,
        workspace=study.workspace,
        queue=Queue.CPU,
        title=f"Add {counted(count, 'place')} to {study}",
        study_id=study.pk,
        count=count,
        request=new_code(),
        user_id=by.pk,
    )
    return job, []


def add_places(progress: Progress, study_id: int, count: int, request: str, user_id: int) -> Outcome | None:
    study = Study.objects.filter(pk=study_id).first()
    if study is None:
        return None
    if not study.batches.filter(request=request, plan__isnull=False).exists():
        by = User.objects.filter(pk=user_id).first()
        if lifecycle.add_places(study, count, by=by, progress=progress, request=request):
            raise Refusal(
                "Those places need new outputs, which are being generated. Retry this when they are done."
            )
    return Outcome("", study.get_absolute_url(), "See the study")


def unfinished_job(study: Study) -> Job | None:
    """Return the job that is giving the study places, or that has failed to since anything else happened to it."""
    tasks = task_name(start_study), task_name(add_places)
    job = study.workspace.jobs.filter(task__in=tasks, arguments__study_id=study.pk).first()
    if job is None or job.status in (Job.Status.DONE, Job.Status.CANCELLED):
        return None
    return job if job.is_active or not study.events.filter(at__gt=job.created_at).exists() else None
