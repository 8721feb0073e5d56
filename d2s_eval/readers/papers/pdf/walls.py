"""Finding the walls that bound the figures on a page: its text, captions, footnotes and rules."""

from collections.abc import Iterator

from d2s_eval.readers.papers.pdf.captions import Caption
from d2s_eval.readers.papers.pdf.geometry import Box, Line, PaperPage, around
from d2s_eval.readers.papers.pdf.ink import Ink
from d2s_eval.readers.papers.pdf.layout import Layout

# In points.
RULE = 2  # The greatest thickness of a rule.
STAMP = 38  # How far arXiv's stamp reaches from the left edge.


def text_walls(page: PaperPage, lines: list[Line], layout: Layout, ink: Ink) -> list[Box]:
    """Return the boxes of running text and footnotes. Framed text is skipped, since it may be a figure's own."""
    free = [line for line in lines if not ink.is_framed(line.box, layout.column(line))]
    return [*(line.box for line in free), *_footnotes(page, layout, ink)]


def erase_margins(page: PaperPage, layout: Layout, ink: Ink) -> None:
    """Erase line numbers, a preprint server's stamp, and the rules under a running head and over a foot."""
    for number in page.line_numbers:
        ink.erase(number.grown(1.5))
    if page.index == 0 and layout.columns[0][0].left > STAMP + 8:
        ink.erase(page.area._replace(right=STAMP))
    bands = ink.bands(page.area)
    for band in bands[:1] + bands[-1:]:
        if band.height < RULE and min(band.top - page.area.top, page.area.bottom - band.bottom) < 12:
            ink.erase(band)


def ruled_listing(caption: Caption, layout: Layout, ink: Ink) -> Box | None:
    """Find an algorithm by its rules: one over its caption, one under it, and one after its last line."""
    box = caption.box
    lane = Box(box.left, box.top - 8, layout.column(caption.lines[0]).right, ink.height)
    rules = [band for band in ink.bands(lane) if band.height < RULE and band.width > 0.9 * box.width]
    return (
        around(rules[:3])
        if len(rules) > 2 and rules[0].top < box.top and rules[1].top < box.bottom + 8
        else None
    )


def caption_wall(caption: Caption, walls: list[Box], layout: Layout, ink: Ink) -> Box:
    """Widen a short caption at one end of a wide figure over the blank paper beside it."""
    box = caption.box
    for column in layout.columns[caption.lines[0].page]:
        level = column._replace(top=box.top, bottom=box.bottom)
        near = level._replace(top=box.top - 45, bottom=box.bottom + 25 * caption.may_lead)
        shunned = any(wall.shared_width(level) > 9 and wall.shared_height(level) > -9 for wall in walls)
        if column.shared_width(box) < 0 and not shunned and not ink.bands(level) and ink.bands(near):
            box = around([box, level])
    return box


def _footnotes(page: PaperPage, layout: Layout, ink: Ink) -> Iterator[Box]:
    """Find the footnotes: small print under a short rule at a column's edge."""
    small = sorted(
        (line for line in page.lines if line.size < 0.95 * layout.body.size), key=lambda line: line.baseline
    )
    for line in small:
        column = layout.column(line)
        bands = ink.bands(Box(column.left - 2, line.box.top - 9, column.right, line.box.top - 1))
        rules = [band for band in bands if band.height < 1 and 25 < band.width < 0.5 * column.width]
        if rules and abs(rules[-1].left - column.left) < RULE and line.box.left < column.left + 20:
            note = [line]
            for other in small:
                if other.follows(note[-1], 1.6):
                    note.append(other)
            yield around([rules[-1], *(each.box for each in note)])
