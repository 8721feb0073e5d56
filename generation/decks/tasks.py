"""The job that drafts a deck's slides, while people may go on editing them."""

from django.db import transaction

from d2s_eval.engine.presenting.merging import merge_draft
from d2s_eval.engine.presenting.slides import Written
from d2s_eval.jobs.queueing import Progress
from generation.decks.models import Deck
from generation.decks.systems import load_drafter
from generation.models import SystemVersion


def write_slides(
    progress: Progress, deck_id: int, version_id: int, ids: list[int], titles: list[str], places: list[int]
) -> None:
    """Draft some of a deck's slides. `ids` and `titles` cover the whole deck, and `places` indexes into them."""
    if not (deck := Deck.objects.filter(pk=deck_id).first()):
        return
    progress(0, len(places))
    version, drafts = SystemVersion.objects.get(pk=version_id), {}
    for place, written in load_drafter(version).write(deck.paper.document, titles, places):
        drafts[ids[place]] = written
        progress(len(drafts), len(places))
    _store(deck, version, drafts)


@transaction.atomic
def _store(deck: Deck, version: SystemVersion, drafts: dict[int, Written]) -> None:
    from d2s_eval.engine.presenting.illustrating import choose_figures  # It loads NumPy.

    deck.lock()
    slides = list(deck.slides.shown())
    open_slides = [slide for slide in slides if slide.pk in drafts and not slide.is_figure_chosen]
    taken = {slide.figure for slide in slides if slide not in open_slides}
    free = set(deck.paper.figure_pictures().values_list("name", flat=True)) - taken
    figures = choose_figures(deck.paper.document, [drafts[slide.pk] for slide in open_slides], free)
    for slide, figure in zip(open_slides, figures, strict=True):
        slide.figure = figure.name if figure else ""
    for slide in slides:
        if draft := drafts.get(slide.pk):
            slide.bullets = merge_draft(slide.bullets, draft.bullets, slide.dropped)
            slide.ranking, slide.version = [figure.name for figure in draft.figures], version
            slide.save()
