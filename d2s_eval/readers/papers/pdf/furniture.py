"""Removing running heads and feet, and page numbers."""

import re
from collections import defaultdict
from dataclasses import replace

from d2s_eval.readers.papers.captions import LABEL
from d2s_eval.readers.papers.pdf.geometry import Line, PaperPage

MARGIN = 0.2  # The share of a page's height, at either end, in which running heads and feet can stand.
OUTER_ROWS = 3
SLACK = 2.5  # Points.


def without_furniture(pages: list[PaperPage]) -> list[PaperPage]:
    """Remove the outermost lines that recur at one height on several pages, ignoring their digits."""
    alike: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for page in pages:
        for line in _outer_rows(page, top=True) + _outer_rows(page, top=False):
            if not LABEL.match(line.text):
                alike[re.sub(r"[\W\d]+", "", line.text), round(line.size)].append(line)
    enough = 2 if len(pages) < 7 else 3
    recurring = {
        line
        for lines in alike.values()
        for line in lines
        if len({other.page for other in lines if abs(other.baseline - line.baseline) < SLACK}) >= enough
    }
    return [_trim(page, recurring) for page in pages]


def _outer_rows(page: PaperPage, *, top: bool) -> list[Line]:
    """List the lines nearest one edge, outermost first."""
    height = page.area.height
    depth = {line: line.baseline if top else height - line.baseline for line in page.lines}
    in_margin = {round(each / SLACK) for each in depth.values() if each < MARGIN * height}
    rows = sorted(in_margin)[: OUTER_ROWS + 1]
    return sorted((line for line in page.lines if round(depth[line] / SLACK) in rows), key=depth.__getitem__)


def _trim(page: PaperPage, recurring: set[Line]) -> PaperPage:
    head, foot = (_furniture(_outer_rows(page, top=top), recurring) for top in (True, False))
    area = page.area._replace(
        top=max((line.box.bottom + 1 for line in head), default=0),
        bottom=min((line.box.top - 1 for line in foot), default=page.area.bottom),
    )
    return replace(page, area=area, lines=page.lines_in(area))


def _furniture(outer: list[Line], recurring: set[Line]) -> list[Line]:
    """Pick the recurring lines that stand clear of the text, with nothing but small print further out."""
    found: list[Line] = []
    for index, line in enumerate(outer):
        others = [
            each for each in outer if each not in recurring and abs(each.baseline - line.baseline) > SLACK
        ]
        beyond = [each for each in others if each in outer[:index]]
        clear = all(abs(each.baseline - line.baseline) > 1.3 * max(each.size, line.size) for each in others)
        if line in recurring and clear and all(each.size < 0.9 * line.size for each in beyond):
            found.append(line)
    return found
