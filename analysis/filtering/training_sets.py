"""Making a corpus's training set, and telling which one is current."""

from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from analysis.filtering.in_use import current_version, filter_name, load_filter, lock
from analysis.filtering.models import FilterVersion
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, ItemQuerySet, Paper, Split
from d2s_eval.corpus.signals import Derived
from d2s_eval.corpus.storing import BATCH, lock_corpus
from d2s_eval.errors import Refusal
from d2s_eval.filter.examples import THRESHOLD
from d2s_eval.jobs.queueing import Progress
from generation.models import FilteredSlide, TrainingSet

Scores = dict[int, list[float]]  # By item, the probability of each of its lines.


def training_sets_of(workspace: Workspace) -> QuerySet[TrainingSet]:
    """List the training sets. One `is_current` if the filter in use made it, from the train split as it is now."""
    judged = FilteredSlide.objects.filter(training_set=OuterRef(OuterRef("pk"))).values("item")
    unjudged = _train_slides().filter(corpus=OuterRef("corpus")).exclude(pk__in=judged)
    is_current = Q(filter=filter_name(current_version(workspace))) & ~Q(Exists(unjudged))
    return TrainingSet.objects.filter(corpus__workspace=workspace).annotate(is_current=is_current)


def latest_training_set(corpus: Corpus) -> TrainingSet | None:
    """Return the newest current training set or, if none is current, the newest."""
    return training_sets_of(corpus.workspace).filter(corpus=corpus).order_by(F("is_current"), "pk").last()


def filter_corpus(progress: Progress, corpus: Corpus) -> TrainingSet:
    """Bring the corpus's newest training set up to date, whatever is promoted or corrected meanwhile."""
    workspace = corpus.workspace
    scores: dict[FilterVersion | None, Scores] = defaultdict(dict)
    while True:
        with transaction.atomic():
            lock(workspace)
            lock_corpus(corpus.pk)
            if not workspace.corpora.filter(pk=corpus.pk).exists():
                raise Refusal(f"The corpus {corpus} has been deleted.")
            newest = corpus.training_sets.last()
            if newest and training_sets_of(workspace).filter(Q(is_current=True), pk=newest.pk).exists():
                return newest
            version = current_version(workspace)
            papers = dict(_train_slides().filter(corpus=corpus).values_list("pk", "paper"))
            unscored = {paper for item, paper in papers.items() if item not in scores[version]}
            if not unscored:
                return _store(corpus, version, {item: scores[version][item] for item in papers})
        scores[version] |= _score(progress, version, sorted(unscored))


def training_sets_with(items: ItemQuerySet, **_: Any) -> Derived:
    """Find the training sets that judged the items. Each goes whole, or its totals would be wrong."""
    judged = FilteredSlide.objects.filter(item__in=items)
    ids = set(judged.order_by().values_list("training_set", flat=True).distinct())
    return Derived("filtered training sets", [judged, TrainingSet.objects.filter(pk__in=ids)])


def _train_slides() -> ItemQuerySet:
    return Item.objects.with_document().filter(paper__split=Split.TRAIN).exclude(reference="")


def _score(progress: Progress, version: FilterVersion | None, paper_ids: list[int]) -> Scores:
    model = load_filter(version)
    scores: Scores = {}
    for done, paper_id in enumerate(paper_ids):
        progress(done, len(paper_ids))
        if paper := Paper.objects.filter(pk=paper_id).first():  # A correction may have replaced it.
            items = list(_train_slides().filter(paper=paper))
            lines = iter(model.score(paper.document, [line for item in items for line in item.slide.lines]))
            scores |= {item.pk: [next(lines) for _ in item.slide.lines] for item in items}
    progress(len(paper_ids), len(paper_ids))
    return scores


def _store(corpus: Corpus, version: FilterVersion | None, scores: Scores) -> TrainingSet:
    probabilities = [probability for slide in scores.values() for probability in slide]
    training_set = corpus.training_sets.create(
        filter=filter_name(version),
        threshold=THRESHOLD,
        lines=len(probabilities),
        kept=sum(probability >= THRESHOLD for probability in probabilities),
    )
    slides = [
        FilteredSlide(training_set=training_set, item_id=item, probabilities=slide)
        for item, slide in scores.items()
    ]
    FilteredSlide.objects.bulk_create(slides, BATCH)
    return training_set
