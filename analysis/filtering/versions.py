"""Training a version of the filter, putting one to use, and applying it. Each starts a job."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from django.db import transaction

from analysis.filtering import tasks
from analysis.filtering.models import FilterVersion
from annotation.models import Plan, Study, Task
from corpus.models import Corpus, Split
from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import enqueue
from filter.examples import FEATURE_SETS, check_trainable

if TYPE_CHECKING:
    from analysis.filtering.labels import Labels


def start_training(
    workspace: Workspace,
    labels: "Labels | None" = None,
    *,
    feature_set: str = FEATURE_SETS[0],
    seed: int = 0,
    is_automatic: bool = False,
) -> FilterVersion:
    """On all the workspace's labels, unless others are given. It becomes current only if it is no worse."""
    from analysis.filtering.labels import all_labels  # Imported here, since pandas is slow to load.

    labels = labels or all_labels(workspace)
    try:
        check_trainable(labels.examples)
    except ValueError as error:
        raise Refusal(str(error)) from error
    with transaction.atomic():
        lock(workspace)
        version = workspace.filter_versions.create(
            number=workspace.filter_versions.count() + 1,
            feature_set=feature_set,
            seed=seed,
            examples=[asdict(example) for example in labels.examples],
            sources=labels.sources,
            is_automatic=is_automatic,
        )
        version.job = enqueue(
            tasks.train, workspace=workspace, queue=Queue.CPU, title=f"Train {version}", version_id=version.pk
        )
        version.save(update_fields=["job"])
    return version


def current_version(workspace: Workspace) -> FilterVersion | None:
    """None while the shipped filter is in use."""
    return workspace.filter_versions.defer("examples").filter(is_current=True).first()


@transaction.atomic
def promote(workspace: Workspace, version: FilterVersion | None) -> list[Job]:
    """Put a version to use, or with None the shipped filter. Rolling back is promoting an earlier one.

    Whatever the last filter had scored is scored again, by the jobs that are returned.
    """
    if version and not version.model:
        raise Refusal(f"The {version} is not trained.")
    lock(workspace)
    workspace.filter_versions.update(is_current=False)
    if version:
        workspace.filter_versions.filter(pk=version.pk).update(is_current=True)
    projects = workspace.studies.filter(task=Task.LABELLING).exclude(status=Study.Status.CLOSED)
    return [
        *(
            start_applying(corpus)
            for corpus in workspace.corpora.filter(training_sets__isnull=False).distinct()
        ),
        *(job for project in projects if project.plan and (job := start_scoring(project.plan))),
    ]


def start_applying(corpus: Corpus) -> Job:
    if not corpus.papers.filter(split=Split.TRAIN).exists():
        raise Refusal(f"The corpus {corpus} has no train split, and val and test are never filtered.")
    version = current_version(corpus.workspace)
    return enqueue(
        tasks.apply,
        workspace=corpus.workspace,
        queue=Queue.GPU,
        title=f"Filter the train split of {corpus}",
        corpus_id=corpus.pk,
        version_id=version and version.pk,
    )


def start_scoring(plan: Plan) -> Job | None:
    """Tell a project that offers the least sure lines first which those are."""
    if plan.labelling.selection != "least_sure":
        return None
    version = current_version(plan.study.workspace)
    return enqueue(
        tasks.score,
        workspace=plan.study.workspace,
        queue=Queue.GPU,
        title=f"Find the least sure lines of {plan.study}",
        plan_id=plan.pk,
        version_id=version and version.pk,
    )


def lock(workspace: Workspace) -> None:
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)
