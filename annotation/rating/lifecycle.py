"""What a researcher can do only to a rating study. `annotation.lifecycle` has the rest.

Places are planned and written before the study is locked, so that no rater waits for that. These functions return
when the work is done; `annotation.rating.tasks` has a worker call them where it is long.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db.models import JSONField, Value
from django.db.models.functions import Cast

from annotation.lifecycle import changing, require_status
from annotation.models import Kind, Place, Plan, Study
from annotation.rating.batches import Overtaken, publish, written
from annotation.rating.checks import check_design
from annotation.rating.planning import FRAME, DraftPlan, has_models
from annotation.rating.signals import places_opened
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import MAX_PLACES, Design
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.queueing import Progress

Status = Study.Status
OPENING = "opened", Status.DRAFT, Status.PILOT  # What is done, and the statuses that allow it.
PILOTING = "piloted", Status.DRAFT
ADDING = "given more places", Status.OPEN, Status.PAUSED, Status.CLOSED


def generate_missing(study: Study) -> list[Job]:
    """Have our models write the outputs that the study's places need, and no others."""
    if study.is_frozen or not has_models(study):
        return []
    return DraftPlan.of(study, read_texts=False).generate()


def plan_preview(study: Study) -> None:
    draft = replace(DraftPlan.of(study, read_texts=False), numbers=range(1))
    with _frozen(study, draft, None, "previewed", Status.DRAFT):
        study.plan = None


def start_pilot(study: Study, *, by: User | None = None, progress: Progress | None = None) -> None:
    require_status(study, *PILOTING)
    with _frozen(study, _ready_draft_plan(study), progress, *PILOTING):
        study.status = Status.PILOT
        study.log("pilot", "Started a pilot.", by)


def open_first(study: Study, *, by: User | None = None, progress: Progress | None = None) -> None:
    """Open a study for the first time, with all its places or with its first stage."""
    draft = _ready_draft_plan(study)
    count = len(draft.numbers)
    text = f"Opened the study, with {count:,} places"
    if draft.stages:
        text += f" in the first of {len(draft.stages)} stages, and at most {sum(draft.stages):,} in all"
    with _frozen(study, draft, progress, *OPENING):
        study.status = Status.OPEN
        study.log("open", f"{text}.", by)
        places_opened.send(Study, study=study, count=count, total=count)


def add_places(
    study: Study, count: int, *, by: User | None = None, progress: Progress | None = None, request: str = ""
) -> list[Job]:
    """Add places. If they need new outputs, add none and return the jobs that write those: call again after."""
    require_room_for(study, count)
    plan = Plan.objects.defer("frame").get(pk=study.plan_id or 0)
    while True:
        draft = DraftPlan.extending(plan, count)
        if draft.unwritten:
            return draft.generate()
        try:
            with written(study, draft, progress, request) as batch, changing(study, *ADDING):
                publish(batch, plan, draft)
                study.log("add_places", f"Added {count:,} places, making {draft.most_places:,}.", by)
                places_opened.send(Study, study=study, count=count, total=draft.most_places)
        except Overtaken:
            continue  # These places now follow the ones that someone else added.
        return []


def require_room_for(study: Study, count: int) -> None:
    if not 1 <= count <= MAX_PLACES:
        raise Refusal(f"Add between 1 and {MAX_PLACES:,} places.")
    study.refresh_from_db(fields=["status", "plan"])
    require_status(study, *ADDING)
    if study.design_as(Design).budget:
        raise Refusal(
            "This study opens its places in stages that were fixed beforehand, so none can be added."
        )


def _ready_draft_plan(study: Study) -> DraftPlan:
    """Plan the places that a study starts with, or refuse with the errors of its design check."""
    check = check_design(study)
    if check.errors or check.draft_plan is None:
        raise Refusal(" ".join(check.errors))
    return check.draft_plan.first_stage()


@contextmanager
def _frozen(
    study: Study, draft: DraftPlan, progress: Progress | None, done: str, *allowed: Status
) -> Iterator[None]:
    """Store a plan as the study's, in place of its previews and of any plans that nobody took.

    The block runs in the transaction that opens its places.
    """
    frame = Cast(
        Value(FRAME.dump_json(draft.frame).decode()), JSONField()
    )  # Encoded before the lock is taken.
    with written(study, draft, progress) as batch, changing(study, done, *allowed):
        if draft.design != study.design:
            raise Refusal("The design has just been changed. Look at it, and try again.")
        study.raters.filter(kind=Kind.PREVIEW).delete()
        untaken = study.plans.filter(raters=None).only("pk")
        Place.objects.filter(plan__in=untaken).update(plan=None)  # They are cleared away afterwards.
        untaken.delete()
        settings = draft.design.model_dump(mode="json")
        created = study.plans.create(task=study.task, settings=settings, frame=frame, stages=draft.stages)
        study.plan = plan = Plan.objects.defer("frame").get(pk=created.pk)
        plan.versions.set(draft.versions.values())
        publish(batch, plan, draft, stage=1 if draft.stages else None)
        yield
