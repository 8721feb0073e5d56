"""Ending the jobs of whatever is deleted, before they stumble on its absence."""

from typing import Any

from django.db.models import Model
from django.db.models.signals import pre_delete

from d2s_eval.jobs.models import ORPHANED, Job

# For each model, the argument by which a task names one of its rows. Most belong to apps above this one.
SUBJECTS = {
    "annotation.Study": "study_id",
    "annotation.Plan": "plan_id",
    "analysis.Analysis": "analysis_id",
    "corpus.Corpus": "corpus_id",
}


def watch_deletions() -> None:
    for model in SUBJECTS:
        pre_delete.connect(_end_jobs, sender=model)


def _end_jobs(sender: type[Model], instance: Model, **_: Any) -> None:
    argument = {f"arguments__{SUBJECTS[sender._meta.label]}": instance.pk}
    unfinished = Job.objects.filter(status__in=[*Job.ACTIVE, *Job.RETRYABLE], **argument)
    unfinished.update(status=Job.Status.CANCELLED, message=ORPHANED)
