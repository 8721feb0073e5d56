"""A rater's way through a study. The server owns their progress, and takes each step once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Kind, Rank, Rater, Rating, Round, Study, Submission
from design import quality
from design.assignment import PRACTICE
from design.protocol import Check, Design, Question

Status = Rater.Status
Questionnaire = Literal["screening", "background", "comprehension"]
Step = Questionnaire | int  # A page of questions, or a round's number.
COMPREHENSION_ATTEMPTS = 2


@dataclass(frozen=True)
class RoundAnswers:
    scores: dict[int, list[int]]  # For each position, a score for each statement.
    ranking: list[int]  # Positions, best first. Empty where the study has no ranking.
    attention_score: int | None
    comment: str


def steps(design: Design) -> list[Step]:
    questionnaires: list[Questionnaire] = ["screening", "background", "comprehension"]
    rounds = range(PRACTICE if design.practice else 1, design.rounds + 1)
    return [*(name for name in questionnaires if getattr(design, name)), *rounds]


def current_step(rater: Rater) -> Step:
    return steps(rater.plan.design)[rater.progress]


def step_key(rater: Rater) -> str:
    """Sent with every form, so that an answer meant for an earlier step or attempt is known for one."""
    return f"{rater.progress}-{rater.comprehension_failures}"


def is_at_work(rater: Rater) -> bool:
    is_stopped = rater.study.status == Study.Status.CLOSED and rater.kind in (Kind.REAL, Kind.PILOT)
    return rater.status == Status.ACTIVE and not is_stopped


def load_round(rater: Rater, number: int) -> Round:
    return (
        Round.objects.select_related("item")
        .prefetch_related("slots")
        .get(place=rater.place_id, number=number)
    )


def save_draft(rater: Rater, draft: Mapping[str, str]) -> bool:
    """A rater whose place was released may still get it back, so their draft is kept too."""
    unchanged = _unchanged(rater, Status.ACTIVE, Status.TIMED_OUT)
    return bool(unchanged.update(draft=draft, seen_at=timezone.now()))


def answer_questions(rater: Rater, questionnaire: Questionnaire, answers: Sequence[str]) -> bool:
    questions: Sequence[Question] = getattr(rater.plan.design, questionnaire)
    given = list(zip(questions, answers, strict=True))
    passed = all(answer in question.accepted for question, answer in given if isinstance(question, Check))

    if questionnaire != "comprehension":
        stored = rater.answers | {question.text: answer for question, answer in given}
        changes = _advanced(rater) if passed else {"status": Status.SCREENED_OUT}
        return _take_step(rater, answers=stored, **changes)
    if passed:
        return _take_step(rater, **_advanced(rater))
    failures = rater.comprehension_failures + 1
    status = Status.ACTIVE if failures < COMPREHENSION_ATTEMPTS else Status.FAILED_COMPREHENSION
    return _take_step(rater, comprehension_failures=failures, status=status)


def submit_round(rater: Rater, round_: Round, answers: RoundAnswers) -> bool:
    """Store the round whole, in one transaction. False where it was already stored, or the place is gone."""
    design = rater.plan.design
    if round_.number == PRACTICE:
        return _take_step(rater, **_advanced(rater))

    seconds = (timezone.now() - rater.step_started_at).total_seconds()
    submission = Submission(
        rater=rater,
        round=round_,
        seconds=round(seconds, 1),
        comment=answers.comment,
        failed_attention=answers.attention_score != round_.attention_score,
        straight_line=quality.is_straight_line(answers.scores),
        speeding=quality.is_speeding(answers.scores, seconds),
        contradictory=quality.contradicts(answers.scores, answers.ranking),
    )
    slots = {slot.position: slot for slot in round_.slots.all()}
    dimensions = design.dimensions_for(has_reference=bool(round_.item.reference))
    ratings = [
        Rating(
            submission=submission,
            slot=slots[position],
            dimension=dimension.name,
            score=score,
            scale_points=len(design.scale),
        )
        for position, scores in answers.scores.items()
        for dimension, score in zip(dimensions, scores, strict=True)
    ]
    ranks = [
        Rank(submission=submission, slot=slots[position], rank=rank)
        for rank, position in enumerate(answers.ranking, start=1)
    ]

    changes = _advanced(rater)
    if submission.failed_attention:
        failures = rater.submissions.filter(failed_attention=True).count() + 1
        if failures > design.attention_failures_allowed:
            reason = f"Failed {failures} of {design.attention_checks} attention checks."
            changes |= {"status": Status.FAILED_ATTENTION, "exclusion": reason}
    with transaction.atomic():
        if not _take_step(rater, **changes):
            return False
        submission.save()
        Rating.objects.bulk_create(ratings)
        Rank.objects.bulk_create(ranks)
    return True


def _advanced(rater: Rater) -> dict[str, Any]:
    progress = rater.progress + 1
    is_last = progress == len(steps(rater.plan.design))
    return {"progress": progress, "status": Status.COMPLETE if is_last else Status.ACTIVE}


def _take_step(rater: Rater, **changes: Any) -> bool:
    """Of several requests that race to take the same step, this is true for exactly one."""
    now = timezone.now()
    return bool(
        _unchanged(rater, Status.ACTIVE).update(draft={}, seen_at=now, step_started_at=now, **changes)
    )


def _unchanged(rater: Rater, *statuses: Rater.Status) -> QuerySet[Rater]:
    return Rater.objects.filter(
        pk=rater.pk,
        progress=rater.progress,
        comprehension_failures=rater.comprehension_failures,
        status__in=statuses,
    )
