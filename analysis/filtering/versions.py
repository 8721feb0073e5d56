"""Training a version of the filter, putting one to use, and applying it. Each starts a job."""

import json
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.db import transaction

from analysis.filtering import tasks
from analysis.filtering.in_use import current_version, load_filter, lock
from analysis.filtering.models import FilterVersion
from annotation.labelling.lookups import labelling_projects
from annotation.models import Plan, Study
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Split
from d2s_eval.design.labelling import Labelling
from d2s_eval.errors import Refusal
from d2s_eval.filter.examples import FEATURE_SETS, Example, check_trainable
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from d2s_eval.web.downloads import Export
from generation.models import TrainingSet
from generation.tasks import require_models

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
    """Queue a training on the given labels, or on all the workspace's. It takes over only if it is no worse."""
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
            train, workspace=workspace, queue=Queue.CPU, title=f"Train {version}", version_id=version.pk
        )
        version.save(update_fields=["job"])
    return version


def export_examples(version: FilterVersion) -> Export:
    """Export the labelled lines that a version learned from, as a table that can be imported again."""
    rows = (
        (each["group"], each["line"], int(each["label"]), each["random"], "\n".join(each["sentences"]))
        for each in version.examples
    )
    return Export(f"filter-{version.number}-labels", ("paper", "line", "label", "random", "sentences"), rows)


def train(progress: Progress, version_id: int) -> str:
    # Imported here, since only a worker should pay for the scientific stack.
    from d2s_eval.engine import embedder
    from d2s_eval.filter import training
    from d2s_eval.filter.model import load

    version = FilterVersion.objects.get(pk=version_id)
    if version.model:
        return version.comparison
    if version.feature_set == "default":
        require_models()
    examples = [Example.from_dict(example) for example in version.examples]
    rival = current_version(version.workspace)
    try:
        trained = training.train(
            examples, feature_set=version.feature_set, seed=version.seed, embedder=embedder.MINILM
        )
        progress(1, 2)
        if find_spec("torch") or (rival and rival.feature_set == "paper"):
            is_no_worse, comparison = training.no_worse(load(trained.model), load_filter(rival), examples)
        else:
            is_no_worse, comparison = (
                False,
                "The current filter cannot run without the models, so nothing was compared.",
            )
    except ValueError as error:
        raise Refusal(str(error)) from error
    progress(2, 2)

    with transaction.atomic():
        lock(version.workspace)
        # If another version was promoted meanwhile, this one has not been compared with it.
        takes_over = is_no_worse and current_version(version.workspace) == rival
        version.comparison = (
            f"{comparison} So it {'took over' if takes_over else 'did not take over by itself'}."
        )
        version.evaluation_json = json.dumps(trained.evaluation)
        version.model.save(f"{version.workspace}-{version.number}.safetensors", ContentFile(trained.model))
        if takes_over:
            promote(version.workspace, version)
    return version.comparison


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
    promotion = new_code()  # Its jobs must not join running ones, which may have the last filter in hand.
    filtered = workspace.corpora.filter(
        pk__in=TrainingSet.objects.values("corpus"), papers__split=Split.TRAIN
    ).distinct()
    projects = labelling_projects(workspace).exclude(status=Study.Status.CLOSED)
    return [
        *(start_applying(corpus, promotion) for corpus in filtered),
        *(job for project in projects if project.plan and (job := start_scoring(project.plan, promotion))),
    ]


def start_applying(corpus: Corpus, promotion: str = "") -> Job:
    if not corpus.papers.filter(split=Split.TRAIN).exists():
        raise Refusal(f"The corpus {corpus} has no train split, and val and test are never filtered.")
    return enqueue(
        tasks.apply,
        workspace=corpus.workspace,
        queue=Queue.GPU,
        title=f"Filter the train split of {corpus}",
        corpus_id=corpus.pk,
        promotion=promotion,
    )


def start_scoring(plan: Plan, promotion: str = "") -> Job | None:
    """Queue the scoring of a project's lines, if it offers the least sure ones first."""
    if plan.design_as(Labelling).selection != "least_sure":
        return None
    return enqueue(
        tasks.score,
        workspace=plan.study.workspace,
        queue=Queue.GPU,
        title=f"Find the least sure lines of {plan.study}",
        plan_id=plan.pk,
        promotion=promotion,
    )
