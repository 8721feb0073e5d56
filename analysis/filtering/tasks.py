"""The filter's jobs. Their imports are late, since only a worker should pay for the scientific stack."""

import json
from importlib.util import find_spec
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.db import transaction

from analysis.filtering.models import FilterVersion
from annotation.labelling.models import Line
from corpus.models import Corpus, Split
from corpus.storing import BATCH
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import Progress
from filter.examples import THRESHOLD, Example
from filter.shipped import shipped_model
from generation.models import FilteredSlide, TrainingSet
from generation.tasks import require_models

if TYPE_CHECKING:
    from filter.model import Filter

SHIPPED = "the shipped filter"


def train(progress: Progress, version_id: int) -> str:
    from analysis.filtering.versions import current_version, lock, promote
    from engine import embedder
    from filter import training
    from filter.model import load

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
            is_no_worse, comparison = training.no_worse(
                load(trained.model), _load(rival.pk if rival else None), examples
            )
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
        version.model.save(f"{version.workspace}-{version.number}.skops", ContentFile(trained.model))
        if takes_over:
            promote(version.workspace, version)
    return version.comparison


def apply(progress: Progress, corpus_id: int, version_id: int | None) -> str:
    return str(make_training_set(progress, Corpus.objects.get(pk=corpus_id), version_id))


def filter_name(version_id: int | None) -> str:
    return str(FilterVersion.objects.only("number").get(pk=version_id)) if version_id else SHIPPED


def make_training_set(progress: Progress, corpus: Corpus, version_id: int | None) -> TrainingSet:
    model = _load(version_id)
    papers = list(corpus.papers.filter(split=Split.TRAIN).values_list("pk", flat=True))
    slides = []
    for done, paper_id in enumerate(papers):
        progress(done, len(papers))
        items = list(corpus.items.with_document().filter(paper=paper_id).exclude(reference=""))
        lines = [line for item in items for line in item.slide.lines]
        scores = iter(model.score(corpus.papers.get(pk=paper_id).document, lines))
        slides += [
            FilteredSlide(item=item, probabilities=[next(scores) for _ in item.slide.lines]) for item in items
        ]
    progress(len(papers), len(papers))

    probabilities = [probability for slide in slides for probability in slide.probabilities]
    with transaction.atomic():
        training_set = TrainingSet.objects.create(
            corpus=corpus,
            filter=filter_name(version_id),
            threshold=THRESHOLD,
            lines=len(probabilities),
            kept=sum(probability >= THRESHOLD for probability in probabilities),
        )
        for slide in slides:
            slide.training_set = training_set
        FilteredSlide.objects.bulk_create(slides, BATCH)
    return training_set


def score(progress: Progress, plan_id: int, version_id: int | None) -> None:
    model = _load(version_id)
    unlabelled = Line.objects.filter(plan=plan_id, is_random=False, evidence__isnull=False, assignments=None)
    lines = list(unlabelled.only("plan", "text", "matches"))
    for start in range(0, len(lines), BATCH):
        progress(start, len(lines))
        batch = lines[start : start + BATCH]
        scores = model.score_matched([line.text for line in batch], [line.matches for line in batch])
        for line, probability in zip(batch, scores, strict=True):
            line.probability = probability
        Line.objects.bulk_update(batch, ["probability"])
    progress(len(lines), len(lines))


def _load(version_id: int | None) -> "Filter":
    from filter.model import load

    if version_id is None:
        model = load(shipped_model())
    else:
        with FilterVersion.objects.only("model").get(pk=version_id).model.open() as file:
            model = load(file.read())
    if model.embedder:
        require_models()
    return model
