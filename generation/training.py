"""Training the retriever or a system on a workspace's corpora."""

import shutil
from dataclasses import asdict, replace
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, Paper, Split, Task
from d2s_eval.engine.shipped import shipped_records
from d2s_eval.engine.systems import RETRIEVER, SYSTEMS, default_retriever, default_settings
from d2s_eval.engine.training.recipes import RECIPE_NAMES, TRAINABLE, recipe_for
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.readers.documents import Talk
from generation.models import Training, TrainingSet
from generation.tasks import require_models
from generation.training_sets import current_training_set, kept_lines
from generation.versions import DEFAULT_RETRIEVER, model_version, retriever_settings
from generation.weights import fetch_weights, store_weights

PAPERS_FOR_EACH_HELD_OUT = 10


@transaction.atomic
def start_training(
    workspace: Workspace,
    model: str,
    *,
    recipe: str = RECIPE_NAMES[0],
    corpus: Corpus | None = None,
    seed: int = 0,
    base_model: str = "",
) -> Training:
    """Queue a training. If the same one was started before and did not finish, it carries on."""
    for kind, name, choices in (
        ("cannot be trained", model, TRAINABLE),
        ("is no recipe", recipe, RECIPE_NAMES),
    ):
        if name not in choices:
            raise Refusal(f"“{name}” {kind}. Choose from: {', '.join(choices)}.")
    for split, papers in _splits(workspace, corpus, model).items():
        if not papers.exists():
            raise Refusal(
                f"No paper is in a {split} split. Import SciDuet with `d2s-eval corpus import`, "
                "or your own papers with its --split."
            )
    choice = {"model": model, "recipe": recipe, "corpus": corpus, "seed": seed, "base_model": base_model}
    training = workspace.trainings.filter(finished_at=None, **choice).first() or workspace.trainings.create(
        **choice
    )
    training.job = enqueue(
        train, workspace=workspace, queue=Queue.GPU, title=f"Train {training}", training_id=training.pk
    )
    training.save(update_fields=["job"])
    return training


@transaction.atomic
def use_weights(workspace: Workspace, model: str, training_id: int | None) -> None:
    """Have new runs and studies use a finished training's weights or, with None, the shipped ones."""
    if model not in TRAINABLE:
        raise Refusal(f"“{model}” has no weights to choose. Choose from: {', '.join(TRAINABLE)}.")
    trainings = workspace.trainings.filter(model=model, finished_at__isnull=False)
    if training_id is None:
        trainings.update(is_in_use=False)
    elif trainings.filter(pk=training_id).exists():
        trainings.update(is_in_use=Q(pk=training_id))
    else:
        known = ", ".join(map(str, trainings.values_list("pk", flat=True))) or "none"
        raise Refusal(f"Training {training_id} is not a finished training of {model}. There are: {known}.")


def train(progress: Progress, training_id: int) -> Outcome:
    training = Training.objects.get(pk=training_id)
    if not training.finished_at:
        require_models()
        record = _run(training, progress)
        checksum = record["settings"]["weights_sha256"]
        store_weights(training, checksum)
        with transaction.atomic():
            Training.objects.filter(pk=training_id).update(
                record=record, curve=record["curve"], finished_at=timezone.now()
            )
            use_weights(training.workspace, training.model, training_id)
    shutil.rmtree(settings.MODEL_CACHE_DIR / "training" / str(training_id), ignore_errors=True)
    training.refresh_from_db()
    return Outcome(_outcome(training) + _caution(training), training.get_absolute_url(), "See the training")


def _outcome(training: Training) -> str:
    if training.model == RETRIEVER:
        return "Every system that retrieves now uses these weights, as a new version."
    return (
        f"Stored as version {model_version(training.workspace, training.model).number} of {training.model}."
    )


def _caution(training: Training) -> str:
    ours, shipped = (
        record.get("train_papers", 0)
        for record in (training.record, shipped_records().get(training.model, {}))
    )
    if 2 * ours >= shipped:
        return ""
    return (
        f" It learnt from {ours:,} papers and the shipped weights from {shipped:,}, so expect it to be worse."
    )


def _run(training: Training, progress: Progress) -> dict[str, Any]:
    from d2s_eval.engine.training.run import train

    workspace, model = training.workspace, training.model
    described = default_retriever() if model == RETRIEVER else default_settings(model)
    if "retriever" in described:
        described["retriever"] = retriever_settings(workspace, DEFAULT_RETRIEVER)
        fetch_weights(described)
    recipe = recipe_for(model, training.recipe)
    recipe = replace(recipe, base_model=training.base_model or recipe.base_model)

    train_papers, val_papers = _splits(workspace, training.corpus, model).values()
    corpora = list(workspace.corpora.filter(papers__in=train_papers).distinct())
    sets: list[TrainingSet] = []
    if model != RETRIEVER and SYSTEMS[model].learns_from == "filtered":
        sets = [current_training_set(corpus, progress) for corpus in corpora]
    kept = {item: lines for each in sets for item, lines in kept_lines(each).items()}
    splits = _talks(train_papers, kept), _talks(val_papers, {})

    # Carrying on is right only from the very same start.
    start = digest([described, asdict(recipe), [asdict(talk) for split in splits for talk in split]])
    try:
        record = train(
            described,
            recipe,
            *splits,
            folder=settings.MODEL_CACHE_DIR / "training" / str(training.pk) / start,
            cache_dir=settings.MODEL_CACHE_DIR,
            seed=training.seed,
            progress=progress,
            checked=lambda curve: Training.objects.filter(pk=training.pk).update(curve=curve),
        )
    except ValueError as error:
        raise Refusal(str(error)) from error
    return record | {
        "recipe": {"name": training.recipe} | record["recipe"],
        "corpora": [corpus.name for corpus in corpora],
        "training_sets": [
            {"corpus": each.corpus.name, "filter": each.filter, "lines": each.lines, "kept": each.kept}
            for each in sets
        ],
    }


def _splits(workspace: Workspace, corpus: Corpus | None, model: str) -> dict[Split, QuerySet[Paper]]:
    """Return the train and val papers. The extractor can also take a named corpus that has no splits."""
    papers = Paper.objects.filter(corpus__workspace=workspace, content__isnull=False)
    papers = papers.filter(corpus=corpus) if corpus else papers
    if (
        model != RETRIEVER
        and SYSTEMS[model].task == Task.SUMMARY
        and corpus
        and not papers.exclude(split="").exists()
    ):
        papers = papers.filter(items__task=Task.SUMMARY)
        held_out = list(papers.values_list("pk", flat=True))[::PAPERS_FOR_EACH_HELD_OUT]
        return {Split.TRAIN: papers.exclude(pk__in=held_out), Split.VAL: papers.filter(pk__in=held_out)}
    return {split: papers.filter(split=split) for split in (Split.TRAIN, Split.VAL)}


def _talks(papers: QuerySet[Paper], kept: dict[int, tuple[str, ...]]) -> list[Talk]:
    return [
        Talk(
            paper.document,
            paper.split,
            tuple(
                replace(item.slide, lines=kept.get(item.pk, item.slide.lines)) for item in paper.items.all()
            ),
        )
        for paper in papers.prefetch_related(Prefetch("items", Item.objects.slides()))
    ]
