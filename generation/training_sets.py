"""A filtered training set, as models learn from it."""

from collections.abc import Iterator, Sequence
from typing import cast

from django.dispatch import Signal

from d2s_eval.corpus.models import Corpus
from d2s_eval.jobs.queueing import Progress
from d2s_eval.web.downloads import Cell, Export
from generation.models import TrainingSet

# Sent by a worker with `corpus` and `progress`. The filter, which is in a higher app, answers with a TrainingSet.
training_set_needed = Signal()


def current_training_set(corpus: Corpus, progress: Progress) -> TrainingSet:
    [(_, answer)] = training_set_needed.send(None, corpus=corpus, progress=progress)
    return cast(TrainingSet, answer)


def kept_lines(training_set: TrainingSet) -> dict[int, tuple[str, ...]]:
    """Return the lines that the filter kept, by item id."""
    return {slide.item_id: slide.kept() for slide in training_set.slides.select_related("item")}


def export_training_set(training_set: TrainingSet) -> Export:
    """Export each slide with the lines that were kept. A slide that kept none is left out."""

    def rows() -> Iterator[Sequence[Cell]]:
        for slide in training_set.slides.select_related("item__paper").defer("item__paper__content"):
            item = slide.item
            if kept := slide.kept():
                yield (
                    item.paper.key if item.paper else "",
                    item.key,
                    item.title,
                    "\n".join(kept),
                    training_set.filter,
                )

    return Export(f"{training_set.corpus}-filtered", ("paper", "slide", "title", "text", "filter"), rows())
