"""A rater's way through a study. The server owns their progress, and takes each step once."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

from django.db import connection
from django.utils import timezone

from annotation.activity import seen
from annotation.models import Kind, Plan, Rater, Study
from d2s_eval.design.protocol import BaseDesign, Check, Question
from d2s_eval.storage.sql import update_rows

Status = Rater.Status
Questionnaire = Literal["screening", "background", "comprehension"]
Step = Questionnaire | int  # A page of questions, or the number of a page of work.
COMPREHENSION_ATTEMPTS = 2

# Every request of every rater runs this, so it is written out: building it would cost more than running it.
RATER = """
    SELECT rater.*, study.status AS study_status, study.task
    FROM annotation_rater rater JOIN annotation_study study ON study.id = rater.study_id
    WHERE rater.code = %s
"""


def find_rater(code: str, *, lock: bool = False) -> Rater | None:
    """Load a rater with as much of their study and plan as a step needs. The rest loads when it is asked for.

    `lock` keeps other writers off their row until the transaction ends, as any transaction does on SQLite.
    """
    row: Any
    query = f"{RATER} FOR NO KEY UPDATE OF rater" if lock and connection.vendor == "postgresql" else RATER
    for row in Rater.objects.raw(query, [code]):
        row.study = Study.from_db(row._state.db, ["id", "status"], [row.study_id, row.study_status])
        row.plan = Plan.from_db(
            row._state.db, ["id", "task", "study_id"], [row.plan_id, row.task, row.study_id]
        )
        return cast(Rater, row)
    return None


def steps(terms: BaseDesign) -> list[Step]:
    questionnaires: list[Questionnaire] = ["screening", "background", "comprehension"]
    return [*(name for name in questionnaires if getattr(terms, name)), *terms.work_steps]


def current_step(rater: Rater) -> Step:
    return steps(rater.plan.terms)[rater.progress]


def step_key(rater: Rater) -> str:
    """Sent with every form, so that an answer meant for an earlier step, attempt or place is known for one."""
    key = f"{rater.progress}-{rater.comprehension_failures}"
    return f"{key}-{rater.moves}" if rater.moves else key


def is_at_work(rater: Rater) -> bool:
    is_stopped = rater.study.status == Study.Status.CLOSED and rater.kind in (Kind.REAL, Kind.PILOT)
    return rater.status == Status.ACTIVE and not is_stopped


def save_draft(rater: Rater, draft: Mapping[str, Any]) -> bool:
    """A rater whose place was released may still get it back, so their draft is kept too."""
    return _update(rater, [Status.ACTIVE, Status.TIMED_OUT], draft=draft, **seen(rater, timezone.now()))


def answer_questions(rater: Rater, questionnaire: Questionnaire, answers: Sequence[str]) -> bool:
    questions: Sequence[Question] = getattr(rater.plan.terms, questionnaire)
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
    """Move on to the next step, or finish. False if this step was already taken, or the place is gone."""
    progress = rater.progress + 1
    status = Status.COMPLETE if progress == len(steps(rater.plan.terms)) else Status.ACTIVE
    return _take_step(rater, **{"progress": progress, "status": status} | changes)


def _take_step(rater: Rater, **changes: Any) -> bool:
    """Of several requests that race to take the same step, this is true for exactly one."""
    now = timezone.now()
    return _update(rater, [Status.ACTIVE], draft={}, step_started_at=now, **seen(rater, now), **changes)


def _update(rater: Rater, statuses: Sequence[str], **changes: Any) -> bool:
    """Only if the rater is still at the step, the attempt and the place that they were loaded with."""
    unchanged: dict[str, Sequence[int | str]] = {
        "id": [rater.pk],
        "progress": [rater.progress],
        "comprehension_failures": [rater.comprehension_failures],
        "moves": [rater.moves],
        "status": list(map(str, statuses)),
    }
    return bool(update_rows(Rater, unchanged, changes))
