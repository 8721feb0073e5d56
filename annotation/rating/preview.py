"""A round of a design that may not be saved, drawn by the raters' own templates. Nothing is planned or stored."""

from dataclasses import replace

from django.db.models import Count, Q
from django.http import HttpResponse
from django.urls import reverse

from annotation.models import Kind
from annotation.rating.answers import RoundForm
from annotation.rating.blinding import Panel, blind, page_shapes
from annotation.rating.planning import resolve_systems
from annotation.rating.rounds import SOURCE
from annotation.rating.shown import lines_to_freeze
from annotation.views.public import public_page
from d2s_eval.corpus.models import Corpus, Item, PageSize
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.languages import gettext
from d2s_eval.speaking import speaking
from generation.models import Output, SystemVersion


def preview_round(corpus: Corpus, design: Design) -> HttpResponse:
    with speaking(design.language):
        return _round(corpus, design)


def _round(corpus: Corpus, design: Design) -> HttpResponse:
    versions = list(resolve_systems(corpus, design).values())
    item = _example_item(corpus, design, versions)
    by_version = {each.version_id: each for each in Output.objects.filter(item=item, version__in=versions)}
    outputs = [
        *by_version.values(),
        *[Output(text=gettext("An output will stand here."))] * design.round_size,
    ][: design.round_size]
    shown = dict(enumerate(outputs, start=1))
    panels = [
        Panel(position, [], pages=page_shapes(each.rendering_id))
        if each.rendering_id
        else Panel(position, lines_to_freeze(each.text, design.unit), each.turns, each.text)
        for position, each in shown.items()
    ]

    def address(position: int, page: int, size: PageSize) -> str:
        rendering = item.source_rendering_id if position == SOURCE else shown[position].rendering_id
        return reverse("rendering-page", args=[rendering, page, size])

    # A paper and its pages are served only at a rater's own address.
    round_ = replace(blind(item, 1, panels, None, design), has_source_page=False, has_pdf=False, pages=[])
    return public_page(
        "rating/round.html",
        design,
        Kind.REAL,
        form=RoundForm(round_, None, {}, address),
        step=1,
        is_preview=True,
    )


def _example_item(corpus: Corpus, design: Design, versions: list[SystemVersion]) -> Item:
    """Choose the first of the items that have the most outputs, among those that the design names."""
    items = corpus.items.to_write(design.task)
    if design.papers:
        items = items.filter(paper__key__in=design.papers)
    if design.items:
        items = items.filter(key__in={key for name in design.items for key in (name, name.partition("/")[2])})
    written = Count("outputs__version", Q(outputs__version__in=versions), distinct=True)
    chosen = items.values("pk").annotate(written=written).order_by("-written", "pk").first()
    if chosen is None:
        raise Refusal("No item is left that the design allows.")
    return items.get(pk=chosen["pk"])
