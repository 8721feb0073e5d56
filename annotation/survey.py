"""A rater's way through a study. The server owns their progress, and takes each step once."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from django.utils import timezone

from annotation.activity import seen
from annotation.models import Kind, Rater, Study
from annotation.sql import update_rows
from d2s_eval.design.protocol import BaseDesign, Check, Question

Status = Rater.Status
Questionnaire = Literal["screening", "background", "comprehension"]
StepId = Questionnaire | int  # A questionnaire's name, or the number of a step of work.
COMPREHENSION_ATTEMPTS = 2


def steps(design: BaseDesign) -> list[StepId]:
    questionnaires: list[Questionnaire] = ["screening", "background", "comprehension"]
    return [*(name for name in questionnaires if getattr(design, name)), *design.work_steps]


def current_step(rater: Rater) -> StepId:
    return steps(rater.plan.design)[rater.progress]


def step_key(rater: Rater) -> str:
    """Return the key that every form sends, which tells an answer meant for an earlier step, attempt or place."""
    key = f"{rater.progress}-{rater.comprehension_failures}"
    return f"{key}-{rater.moves}" if rater.moves else key


def is_at_work(rater: Rater) -> bool:
    is_stopped = rater.study.status == Study.Status.CLOSED and rater.kind in (Kind.REAL, Kind.PILOT)
    return rater.status == Status.ACTIVE and not is_stopped


def save_draft(rater: Rater, draft: Mapping[str, Any]) -> bool:
    """Store unsent answers, even of a rater whose place was released, since they may get it back."""
    return _update(rater, [Status.ACTIVE, Status.TIMED_OUT], draft=draft, **seen(rater, timezone.now()))


def answer_questions(rater: Rater, questionnaire: Questionnaire, answers: Sequence[str]) -> bool:
    questions: Sequence[Question] = getattr(rater.plan.design, questionnaire)
    given = list(zip(questions, answers, strict=True))
    passed = all(answer in question.accepted for question, answer in given if isinstance(question, Check))

    if questionnaire != "comprehension":
        stored = rater.answers | {question.text: answer for question, answer in given}
        return (
            advance(rater, answers=stored)
            if passed
            else _take_step(rater, answers=stored, status=Status.SCREENED_OUT)
        )
    if passed:
        return advance(rater)
    failures = rater.comprehension_failures + 1
    status = Status.ACTIVE if failures < COMPREHENSION_ATTEMPTS else Status.FAILED_COMPREHENSION
    return _take_step(rater, comprehension_failures=failures, status=status)


def advance(rater: Rater, **changes: Any) -> bool:
    """Move on to the next step, or finish. Return False if this step was already taken, or the place is gone."""
    progress = rater.progress + 1
    status = Status.COMPLETE if progress == len(steps(rater.plan.design)) else Status.ACTIVE
    return _take_step(rater, **{"progress": progress, "status": status} | changes)


def _take_step(rater: Rater, **changes: Any) -> bool:
    """Record a step as taken. Of several requests that race to take it, exactly one gets True."""
    now = timezone.now()
    return _update(rater, [Status.ACTIVE], draft={}, step_started_at=now, **seen(rater, now), **changes)


def _update(rater: Rater, statuses: Sequence[str], **changes: Any) -> bool:
    """Update the rater only if they are still at the step, the attempt and the place that they were loaded with."""
    unchanged: dict[str, Sequence[int | str]] = {
        "id": [rater.pk],
        "progress": [rater.progress],
        "comprehension_failures": [rater.comprehension_failures],
        "moves": [rater.moves],
        "status": list(map(str, statuses)),
    }
    return bool(update_rows(Rater, unchanged, changes))
