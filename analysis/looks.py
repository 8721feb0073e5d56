"""Looks at real results by system. A look is early if more answers were expected, or if more followed it."""

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from analysis.models import Look
from annotation.cohorts import Cohort
from annotation.lifecycle import lock
from annotation.models import Event, Kind, Study
from annotation.rating.models import Submission
from annotation.rating.monitoring import is_collecting
from d2s_eval.accounts.models import User
from d2s_eval.wording import counted

WHILE_COLLECTING, AFTERWARDS = "look", "results"  # The values of `Event.action` for a look.


@transaction.atomic
def record_look(study: Study, what: str, by: User | None = None, *, log_repeats: bool = False) -> None:
    """Log that a researcher saw the real answers as they are now. With no answers, there is nothing to see.

    Once no more are expected, repeating an action on the same answers is logged only with `log_repeats`.
    """
    lock(study)
    seen = _real_submissions(study).aggregate(rounds=Count("pk"), last=Max("pk"))
    if not seen["rounds"]:
        return
    rounds = counted(seen["rounds"], "round")
    if is_collecting(study):
        action, text = WHILE_COLLECTING, f"{what} early, after {rounds}."
    else:
        action, text = AFTERWARDS, f"{what}, after {rounds}."
        if not log_repeats and study.events.filter(text=text, look__last_submission=seen["last"]).exists():
            return
    event = study.events.create(action=action, text=text, by=by.email if by else "")
    Look.objects.create(event=event, last_submission=seen["last"])


def count_early_looks(cohort: Cohort) -> int:
    """Count the early looks at a cohort's results. A look at a trial is never early."""
    return early_looks(cohort.study).count() if cohort.kind == Kind.REAL else 0


def early_looks(study: Study) -> QuerySet[Event]:
    """List the looks that were made while more answers were expected, and those that more answers followed."""
    latest = _real_submissions(study).order_by("-pk").values("pk")[:1]
    return study.events.filter(Q(action=WHILE_COLLECTING) | Q(look__last_submission__lt=latest))


def _real_submissions(study: Study) -> QuerySet[Submission]:
    return Submission.objects.filter(rater__study=study, rater__kind=Kind.REAL)
