"""Cropping a paper's figures and tables. Only the pages that have one are rendered."""

from contextlib import closing
from dataclasses import dataclass, field

from pypdfium2 import PdfDocument

from d2s_eval.readers.documents import Figure
from d2s_eval.readers.papers.captions import is_table
from d2s_eval.readers.papers.pdf.captions import Caption
from d2s_eval.readers.papers.pdf.floats import find_floats, last_float
from d2s_eval.readers.papers.pdf.geometry import Line, PaperPage
from d2s_eval.readers.papers.pdf.ink import Ink
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.notes import without_notes


@dataclass(frozen=True)
class Crops:
    figures: dict[str, Figure] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)
    inside: set[Line] = field(default_factory=set)  # The lines that belong to figures, tables and listings.


def crop(
    pdf: PdfDocument, pages: list[PaperPage], captions: list[list[Caption]], text: set[Line], layout: Layout
) -> Crops:
    crops = Crops()
    for page, found in zip(pages, captions, strict=True):
        if not found:
            continue
        ink = _render(pdf, page)
        boxes = find_floats(page, found, text, layout, ink)
        crops.inside.update(*map(page.lines_in, boxes.values()))
        for caption in found:
            # Of two captions with one label, such as a table's and its continuation's, the first pictured wins.
            if caption.figure is None or caption.figure.name in crops.images:
                continue
            crops.figures[caption.figure.name] = caption.figure
            if box := boxes.get(caption):
                shown = without_notes(box, page, ink) if is_table(caption.figure) else box
                crops.images[caption.figure.name] = ink.png(shown)
            elif page.index and all(line.box.bottom > caption.box.top for line in page.lines):
                # A figure that fills its page has its caption at the top of the next.
                before = pages[page.index - 1]
                overleaf = _render(pdf, before)
                walls = text.union(*(each.lines for each in captions[before.index]))
                if box := last_float(before, walls, layout, overleaf):
                    crops.images[caption.figure.name] = overleaf.png(box)
                    crops.inside.update(before.lines_in(box))
    return crops


def _render(pdf: PdfDocument, page: PaperPage) -> Ink:
    with closing(pdf[page.index]) as source:
        return Ink(source, page.turn)
