"""Closing the loop: new labels retrain the filter, which says what to label next and what to train on."""

from typing import Any

from django.dispatch import receiver

from analysis.filtering import versions
from analysis.filtering.training_sets import filter_corpus, training_sets_with
from annotation.labelling.results import counted_labels
from annotation.labelling.signals import evidence_found, labels_added
from annotation.models import Plan, Study
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.signals import finding_derived
from d2s_eval.design.labelling import Labelling
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from generation.models import TrainingSet
from generation.training_sets import training_set_needed

finding_derived.connect(training_sets_with)


@receiver(evidence_found)
def score_lines(plan: Plan, **_: Any) -> None:
    versions.start_scoring(plan)


@receiver(training_set_needed)
def filter_for_training(corpus: Corpus, progress: Progress, **_: Any) -> TrainingSet:
    return filter_corpus(progress, corpus)


@receiver(labels_added)
def retrain_when_due(plan: Plan, **_: Any) -> None:
    every = plan.design_as(Labelling).retrain_every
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
    """Start a training, in a job so that no annotator's request waits. `milestone` only tells jobs apart."""
    try:
        version = versions.start_training(Study.objects.get(pk=study_id).workspace, is_automatic=True)
    except Refusal as reason:  # Early in a project that is to be expected, and no failure.
        return f"Not yet. {reason}"
    return f"Started {version}."
