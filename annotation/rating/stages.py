"""A running study's stages: noticing that one is finished, and acting on what the stopping rule says of it.

`analysis.stages` applies the rule, in a job. Each look counts the answers as they are then, so a later exclusion or
withdrawal can open a settled pair again, and bring its systems back.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from django.db import transaction
from django.db.models import Count, Max

from annotation.lifecycle import lock
from annotation.models import Batch, Kind, Plan, Rater, StageLook, Study
from annotation.rating.batches import Overtaken, publish, written
from annotation.rating.models import Submission
from annotation.rating.planning import DraftPlan
from annotation.rating.signals import places_opened, stage_finished, study_stopped
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.queueing import Progress
from d2s_eval.stats.sequential.rule import Review
from d2s_eval.wording import counted


@dataclass(frozen=True)
class StageState:
    number: int
    state: Literal["to_come", "open", "looked_at", "not_needed"]
    places: int  # The most, for a stage that has not opened.
    finished: int = 0
    systems: int | None = None
    open_pairs: int | None = None


@dataclass(frozen=True)
class OpenPair:
    question: str
    a: str
    b: str


@dataclass(frozen=True)
class Stages:
    """Where a study in stages stands. It says which pairs are open, and never how the others were settled."""

    stage: int
    most_places: int
    is_stopped: bool
    is_outdated: bool  # It has stopped, and answers were excluded, put back or erased since its last look.
    stages: list[StageState]
    pairs: int | None  # This and the next two are known from the first look on.
    open_pairs: list[OpenPair]
    retired: list[str]
    review_id: int | None  # Of the job that applies the rule, until it has done so.

    @cached_property
    def review(self) -> Job | None:
        return Job.objects.filter(pk=self.review_id).first() if self.review_id else None


def notice_finish(plan: Plan) -> None:
    """Call this in the transaction in which a real rater finishes, so that the look is queued with their answers."""
    ask_for_look(plan)
    # On PostgreSQL, the last two raters may finish at once, each unseen by the other.
    transaction.on_commit(partial(ask_for_look, plan), robust=True)


def ask_for_look(plan: Plan) -> None:
    """Have the rule applied, if that is due. A job that failed or was cancelled waits to be retried."""
    if (batch := due_for_look(plan)) and not (batch.review and batch.review.is_retryable):
        stage_finished.send(Batch, batch=batch)


def due_for_look(plan: Plan) -> Batch | None:
    """Return the current stage, if all its places are finished or it was the last and the study is open again."""
    batch = plan.batches.defer("planner").select_related("look", "study").last()
    if batch is None or batch.stage is None:
        return None
    if hasattr(batch, "look"):
        return None if batch.study.status == Study.Status.CLOSED else batch
    finished = Rater.objects.filter(place__batch=batch, kind=Kind.REAL, status=Rater.Status.COMPLETE)
    return batch if finished.count() == batch.size else None


def counted_answers(plan: Plan) -> str:
    """Return a digest that changes whenever a round is added to those that count, or taken from them."""
    rounds = Submission.objects.filter(rater__plan=plan, rater__kind=Kind.REAL, rater__exclusion="")
    return digest(list(rounds.values_list("rater").annotate(Count("pk"), Max("pk")).order_by("rater")))


def conclude(batch: Batch, review: Review, answers: str, progress: Progress | None = None) -> str:
    """Record a look and, in the same transaction, open the next stage or stop. Return what was logged.

    This raises `Overtaken` if the `counted_answers` are no longer those that the rule was given.
    """
    study, plan = batch.study, Plan.objects.defer("frame").get(pk=batch.plan_id or 0)
    if review.stop:
        with transaction.atomic():
            text = _record_look(batch, plan, review, answers)
            text += " The budget is spent, so the study stopped." if review.active else " The study stopped."
            study.status = Study.Status.CLOSED
            study.save(update_fields=["status"])
            study.log("stop", text)
            study_stopped.send(Study, study=study)
        return text

    draft = DraftPlan.of_stage(plan, review.stage + 1, review.active)
    if draft.generate():
        raise Refusal("The next stage needs outputs that are being generated. Retry this when they are done.")
    with written(study, draft, progress) as following, transaction.atomic():
        text = _record_look(batch, plan, review, answers)
        publish(following, plan, draft, review.stage + 1)
        count, systems = len(draft.numbers), counted(len(review.active), "system")
        text += f" Opened stage {review.stage + 1}, with {counted(count, 'place')} and {systems}."
        study.log("stage", text)
        places_opened.send(Study, study=study, count=count, total=draft.most_places)
    return text


def resume(study: Study) -> None:
    """Let a study that the rule has stopped be opened again only where the rule may now say otherwise."""
    last = study.batches.filter(plan__isnull=False).defer("planner").select_related("look").last()
    if study.plan is None or last is None or not hasattr(last, "look"):
        return
    if not study.plan.has_stages_to_come:
        raise Refusal("The study has had all its stages. To collect more, clone it.")
    if last.look.answers == counted_answers(study.plan):
        raise Refusal("The study stopped because every pair was settled, and its answers are still the same.")
    stage_finished.send(Batch, batch=last)


def describe_stages(plan: Plan) -> Stages:
    ask_for_look(plan)
    batches = list(plan.batches.defer("planner").select_related("look", "review").filter(stage__isnull=False))
    looks = [batch.look for batch in batches if hasattr(batch, "look")]
    finishers = plan.raters.filter(kind=Kind.REAL, status=Rater.Status.COMPLETE).order_by()
    finished = dict(finishers.values_list("place__batch").annotate(Count("pk")))
    review = batches[-1].review
    is_stopped = len(looks) == len(batches) and plan.study.status == Study.Status.CLOSED
    states = [_state(number, each, finished.get(each.pk, 0)) for number, each in enumerate(batches, start=1)]
    states += [
        StageState(number, "not_needed" if is_stopped else "to_come", places)
        for number, places in enumerate(plan.stages[len(batches) :], start=len(batches) + 1)
    ]
    return Stages(
        stage=len(batches),
        most_places=sum(each.places for each in states if each.state != "not_needed"),
        is_stopped=is_stopped,
        is_outdated=is_stopped and looks[-1].answers != counted_answers(plan),
        stages=states,
        pairs=looks[-1].pairs if looks else None,
        open_pairs=[OpenPair(*each) for each in looks[-1].open_pairs] if looks else [],
        retired=[name for name in batches[0].systems if name not in batches[-1].systems],
        review_id=review.pk if review and review.status != Job.Status.DONE else None,
    )


def _state(number: int, batch: Batch, finished: int) -> StageState:
    if not hasattr(batch, "look"):
        return StageState(number, "open", batch.size, finished, len(batch.systems))
    still_open = len(batch.look.open_pairs)
    return StageState(number, "looked_at", batch.size, finished, len(batch.systems), still_open)


def _record_look(batch: Batch, plan: Plan, review: Review, answers: str) -> str:
    lock(batch.study)
    if due_for_look(plan) != batch or counted_answers(plan) != answers:
        raise Overtaken
    still_open = [(each.question, each.a, each.b) for each in review.pairs if each.state == "open"]
    details = {"pairs": len(review.pairs), "open_pairs": still_open, "answers": answers}
    StageLook.objects.update_or_create(batch=batch, defaults=details)
    settled = f"{len(review.pairs) - len(still_open):,} of {counted(len(review.pairs), 'comparison')}"
    return f"After stage {review.stage} of {len(plan.stages)}, the stopping rule had settled {settled}."
