"""Closing the loop: new labels retrain the filter, which says what to label next and what to train on."""

from typing import Any

from django.dispatch import receiver

from analysis.filtering import tasks, versions
from annotation.labelling.results import counted_labels
from annotation.labelling.signals import evidence_found, labels_added
from annotation.models import Plan, Study
from corpus.models import Corpus, Split
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from generation.models import TrainingSet
from generation.training_sets import training_set_needed


@receiver(evidence_found)
def score_lines(plan: Plan, **_: Any) -> None:
    versions.start_scoring(plan)


@receiver(training_set_needed)
def filter_for_training(corpus: Corpus, progress: Progress, **_: Any) -> TrainingSet:
    """Made here and now, unless the current filter has already judged all that the train split holds."""
    version = versions.current_version(corpus.workspace)
    version_id = version.pk if version else None
    slides = corpus.items.with_document().filter(paper__split=Split.TRAIN).exclude(reference="")
    stored = corpus.training_sets.filter(filter=tasks.filter_name(version_id)).last()
    if stored and not slides.exclude(pk__in=stored.slides.values("item")).exists():
        return stored
    return tasks.make_training_set(progress, corpus, version_id)


@receiver(labels_added)
def retrain_when_due(plan: Plan, **_: Any) -> None:
    every = plan.labelling.retrain_every
    if every and (milestone := counted_labels(plan.study).count() // every * every):
        enqueue(
            gather_labels,
            workspace=plan.study.workspace,
            queue=Queue.CPU,
            title=f"Retrain the filter after {milestone:,} labels in {plan.study}",
            once=True,
            study_id=plan.study_id,
            milestone=milestone,
        )


def gather_labels(progress: Progress, study_id: int, milestone: int) -> str:
    """A job of its own, so that no annotator's request does this work. `milestone` only tells jobs apart."""
    try:
        version = versions.start_training(Study.objects.get(pk=study_id).workspace, is_automatic=True)
    except Refusal as reason:  # Early in a project that is to be expected, and no failure.
        return f"Not yet. {reason}"
    return f"Started {version}."
