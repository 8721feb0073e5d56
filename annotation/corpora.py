"""Deleting a corpus, and what studies need of one. Only this app knows all that depends on it."""

from typing import Any

from django.db import transaction
from django.db.models import F, ProtectedError, QuerySet

from annotation.models import Kind, Plan, Rater, Round, StudyType
from d2s_eval.corpus.dependents import discard_derived
from d2s_eval.corpus.models import Corpus, Paper
from d2s_eval.corpus.signals import Derived
from d2s_eval.corpus.storing import open_corpus
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from generation.models import Output, SystemVersion


@transaction.atomic
def delete_corpus(corpus: Corpus) -> None:
    """Delete a corpus that holds only what was uploaded, and what was derived from that."""
    workspace = corpus.workspace
    open_corpus(workspace, corpus.name)
    if study := workspace.studies.filter(settings__corpus=corpus.name).first():
        raise Refusal(f"{study} uses this corpus. A draft can be deleted from its overview.")
    if corpus.papers.filter(decks__isnull=False).exists():
        raise Refusal("A deck was made from one of its papers. Delete that first, under Slides.")
    outputs = Output.objects.filter(item__corpus=corpus)
    made_here = outputs.exclude(version__kind=SystemVersion.Kind.UPLOAD)
    if made_here.exists() or corpus.authoring_tasks.exists():
        raise Refusal("This corpus has work by people or models that would be lost, so it cannot be deleted.")
    _release_trainings(corpus)
    discard_derived(corpus, corpus.items.all())
    try:
        outputs.delete()
        corpus.delete()
    except ProtectedError:
        raise Refusal("A study was piloted on this corpus, so it cannot be deleted.") from None
    SystemVersion.objects.filter(system__workspace=workspace, settings__corpus=corpus.name).delete()
    workspace.systems.filter(versions=None, added__isnull=True).delete()


def _release_trainings(corpus: Corpus) -> None:
    """Trained weights outlive their corpus, which their record names. An unfinished training goes with it."""
    trainings = corpus.workspace.trainings.filter(corpus=corpus)
    if running := trainings.filter(job__status__in=Job.ACTIVE).first():
        raise Refusal(f"{running} is being trained on this corpus. Wait for it, or cancel it under Jobs.")
    trainings.filter(finished_at__isnull=False).update(corpus=None)


def trial_plans_of(corpus: Corpus, **_: Any) -> Derived:
    """Find the plans that only previews or bots have used, and that no study is running on."""
    plans = Plan.objects.filter(pk__in=list(_trial_plans(corpus).values_list("pk", flat=True)))
    rows = [Rater.objects.filter(plan__in=plans), Round.objects.filter(place__plan__in=plans), plans]
    return Derived("drafts' previews and simulations", rows)


def study_drawing_from(paper: Paper, **_: Any) -> str:
    """A plan's frame holds the ids of items that have no round or output yet, and that later places may draw."""
    from annotation.rating.planning import FRAME  # Imported here, since this module is loaded at every start.

    corpus = paper.corpus
    plans = _plans(corpus).exclude(pk__in=_trial_plans(corpus))
    for study, frame in plans.values_list("study__name", "frame"):
        if any(candidate.paper == paper.key for candidate in FRAME.validate_python(frame).candidates):
            return f"the study {study}"
    return ""


def _plans(corpus: Corpus) -> QuerySet[Plan]:
    return Plan.objects.filter(
        task=StudyType.RATING, study__workspace=corpus.workspace_id, settings__corpus=corpus.name
    )


def _trial_plans(corpus: Corpus) -> QuerySet[Plan]:
    return _plans(corpus).exclude(study__plan=F("pk")).exclude(raters__kind__in=[Kind.REAL, Kind.PILOT])
