"""A filtered training set, as models learn from it."""

from collections.abc import Iterator, Sequence

from d2s_eval.tables import Cell, Export
from generation.models import TrainingSet


def export_training_set(training_set: TrainingSet) -> Export:
    """Each slide with the lines that were kept. A slide that kept none is left out."""

    def rows() -> Iterator[Sequence[Cell]]:
        for slide in training_set.slides.select_related("item__paper").defer("item__paper__content"):
            item = slide.item
            if kept := [line for line, _, is_kept in slide.verdicts() if is_kept]:
                yield (
                    item.paper.key if item.paper else "",
                    item.key,
                    item.title,
                    "\n".join(kept),
                    training_set.filter,
                )

    return Export(f"{training_set.corpus}-filtered", ("paper", "slide", "title", "text", "filter"), rows())
