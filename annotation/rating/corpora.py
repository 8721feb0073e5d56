"""What rating studies need of a corpus, and what they derive from one."""

from typing import Any

from django.db.models import F, Q, QuerySet

from annotation.models import Kind, Plan, Rater
from annotation.rating import TYPE_NAME
from annotation.rating.models import Round
from d2s_eval.corpus.models import Corpus, Paper
from d2s_eval.corpus.signals import Derived


def trial_plans_of(corpus: Corpus, **_: Any) -> Derived:
    """Find the plans that only previews or bots have used, and that no study is running on."""
    plans = Plan.objects.filter(pk__in=list(_trial_plans(corpus).values_list("pk", flat=True)))
    unopened = Q(place__plan=None, place__batch=None, item__corpus=corpus)  # Left by a killed clean-up.
    rows = [
        Rater.objects.filter(plan__in=plans),
        Round.objects.filter(Q(place__plan__in=plans) | unopened),
        plans,
    ]
    return Derived("drafts' previews and simulations", rows)


def study_drawing_from(paper: Paper, **_: Any) -> str:
    """Name a study whose later places may still draw the paper's items, which only its plan's frame records."""
    from annotation.rating.planning import FRAME  # Imported here, since this module is loaded at every start.

    corpus = paper.corpus
    plans = _plans(corpus).exclude(pk__in=_trial_plans(corpus))
    for study, frame in plans.values_list("study__name", "frame"):
        if any(candidate.paper == paper.key for candidate in FRAME.validate_python(frame).candidates):
            return f"the study {study}"
    return ""


def _plans(corpus: Corpus) -> QuerySet[Plan]:
    return Plan.objects.filter(
        task=TYPE_NAME, study__workspace=corpus.workspace_id, settings__corpus=corpus.name
    )


def _trial_plans(corpus: Corpus) -> QuerySet[Plan]:
    return _plans(corpus).exclude(study__plan=F("pk")).exclude(raters__kind__in=[Kind.REAL, Kind.PILOT])
