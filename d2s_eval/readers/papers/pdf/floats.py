"""Finding the figure or table that each caption belongs to: the ink between it and the nearest other text."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

from d2s_eval.readers.papers.pdf.captions import Caption
from d2s_eval.readers.papers.pdf.geometry import Box, Line, PaperPage, around
from d2s_eval.readers.papers.pdf.ink import Ink
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.walls import caption_wall, erase_margins, ruled_listing, text_walls

# In points.
SMALLEST = 14  # The least height of a figure.
FARTHEST = 60  # The widest gap between a caption and its figure, or two parts of one figure.
OVERHANG = 40  # How far a figure may reach into the margin.


@dataclass(frozen=True)
class Sides:
    """The bands of ink over and under a caption, nearest first."""

    caption: Caption
    above: list[Box]
    below: list[Box]

    @property
    def is_open(self) -> bool:
        return max(self._distance(self.above), self._distance(self.below)) < FARTHEST

    def choose(self, taken: list[Box]) -> list[Box]:
        """Choose a side: a figure is usually above its caption, and a table on the nearer side that is free."""

        def cost(bands: list[Box]) -> float:
            claimed = bool(bands) and any(box.holds(bands[0]) for box in taken)
            prejudice = 2 * (bands is self.above) if self.caption.may_lead else 40 * (bands is self.below)
            return self._distance(bands) + 15 * claimed + prejudice

        bands = min(self.above, self.below, key=cost)
        return bands if self._distance(bands) < 3 * FARTHEST else []

    def _distance(self, bands: list[Box]) -> float:
        return (
            -bands[0].shared_height(self.caption.box) if bands and around(bands).height >= SMALLEST else inf
        )


@dataclass(frozen=True)
class Sheet:
    """A page with its text erased from the ink, so that only floats and formulas are left."""

    page: PaperPage
    columns: list[Box]
    walls: list[Box]
    ink: Ink

    def sides(self, caption: Caption, box: Box) -> Sides:
        room = self._room(self._lane(box), box)
        above = self.ink.bands(room._replace(bottom=box.top))[::-1]
        return Sides(caption, _connected(above), _connected(self.ink.bands(room._replace(top=box.bottom))))

    def beside(self, box: Box) -> list[Box]:
        """Find a figure next to a narrow caption and level with its top or bottom, as some journals set it."""
        text = around(self.columns)
        over_or_under = self.ink.bands(box._replace(top=box.top - 30, bottom=box.bottom + 30))
        neighbours = any(wall.shared_height(box) > 0 and wall != box for wall in self.walls)
        if box.width > 0.36 * text.width or over_or_under or neighbours:
            return []
        area = self.page.area
        lane = (
            area._replace(left=box.right + 2)
            if box.middle < text.middle
            else area._replace(right=box.left - 2)
        )
        bands = self.ink.bands(self._room(lane, box))
        if not bands or around(bands).height < 3 * SMALLEST:
            return []
        return bands if min(abs(bands[0].top - box.top), abs(bands[-1].bottom - box.bottom)) < 20 else []

    def _lane(self, box: Box) -> Box:
        """Return the vertical strip that holds a caption's figure: its columns, less its neighbours' space."""
        own = around([box, *(column for column in self.columns if column.shared_width(box) > 5)])
        # A wide left margin is there for wide figures.
        left, right = own.left - OVERHANG if own.left < 3.5 * OVERHANG else 0, own.right + OVERHANG
        for column in self.columns:
            if column.middle < own.left:
                left = max(left, (column.right + own.left) / 2)
            elif column.middle > own.right:
                right = min(right, (own.right + column.left) / 2)
        for wall in self.walls:
            if wall.shared_height(box) > -4 and wall.shared_width(box) < 0 and left < wall.middle < right:
                first, second = sorted((wall, box))
                gap = self.ink.widest_gap(
                    Box(first.right - 4, box.top - 50, second.left + 4, box.bottom + 10)
                )
                left, right = (max(left, gap), right) if first is wall else (left, min(right, gap))
        return self.page.area._replace(left=left, right=right)

    def _room(self, lane: Box, box: Box) -> Box:
        """Cut a lane at the walls nearest a caption. An overfull line from the next column is no wall."""
        across = [
            wall for wall in self.walls if wall.shared_width(lane) > max(8, wall.width / 8) and wall != box
        ]
        return lane._replace(
            top=max((wall.bottom for wall in across if wall.bottom <= box.top + 2), default=lane.top),
            bottom=min((wall.top for wall in across if wall.top >= box.bottom - 2), default=lane.bottom),
        )


def find_floats(
    page: PaperPage, captions: list[Caption], text: set[Line], layout: Layout, ink: Ink
) -> dict[Caption, Box]:
    """Find each caption's figure, table or listing. `text` holds the paper's paragraphs and headings."""
    erase_margins(page, layout, ink)
    ruled = {each: box for each in captions if not each.figure and (box := ruled_listing(each, layout, ink))}
    listings = {each: box for each, box in ruled.items() if not _is_a_figure(box, captions)}
    captions = [each for each in captions if each not in ruled]
    listed = {line for box in ruled.values() for line in page.lines_in(box)}
    lines = [line for line in page.lines if line in text and line not in listed]
    walls = [*text_walls(page, lines, layout, ink), *listings.values()]
    tight = walls + [caption.box for caption in captions]
    for wall in tight:
        ink.erase(wall.grown(1))
    boxes = {each: caption_wall(each, tight, layout, ink) for each in captions}
    sheet = Sheet(page, layout.columns[page.index], [*walls, *boxes.values()], ink)
    chosen: dict[Caption, list[Box]] = {}
    # Captions with only one side to choose, and then figures, settle what is left for tables.
    found = [sheet.sides(caption, box) for caption, box in boxes.items()]
    for sides in sorted(found, key=lambda sides: (sides.is_open, sides.caption.may_lead)):
        taken = [around(bands) for bands in chosen.values() if bands]
        chosen[sides.caption] = sheet.beside(boxes[sides.caption]) or sides.choose(taken)
    _share_out(chosen)
    return listings | {caption: around(bands) for caption, bands in chosen.items() if bands}


def last_float(page: PaperPage, text: set[Line], layout: Layout, ink: Ink) -> Box | None:
    """Find a large picture below all of a page's text."""
    erase_margins(page, layout, ink)
    top = max((line.box.bottom + 1 for line in page.lines if line in text), default=page.area.top)
    bands = ink.bands(page.area._replace(top=top))
    return around(bands) if bands and around(bands).height > page.area.height / 4 else None


def _is_a_figure(listing: Box, captions: list[Caption]) -> bool:
    boxes = (caption.box for caption in captions if not caption.may_lead)
    return any(0 < box.top - listing.bottom < 35 and box.shared_width(listing) > 0 for box in boxes)


def _connected(bands: list[Box]) -> list[Box]:
    breaks = (
        index for index, (near, far) in enumerate(pairwise(bands), 1) if near.shared_height(far) < -FARTHEST
    )
    return bands[: next(breaks, None)]


def _share_out(chosen: dict[Caption, list[Box]]) -> None:
    """Divide two floats that lie between their two captions, at the widest space."""
    for upper, down in chosen.items():
        if len(down) < 2 or down[0].top < upper.box.bottom - 1:
            continue
        whole = around(down)
        rivals = [
            up
            for lower, up in chosen.items()
            if up and lower.box.top > max(upper.box.top, up[0].top)
            if min(whole.shared_height(around(up)), whole.shared_width(around(up))) > 0
        ]
        if rivals:
            near, far = min(pairwise(down), key=lambda pair: pair[0].shared_height(pair[1]))
            down[:] = [band for band in down if band.top < far.top]
            for up in rivals:
                up[:] = [band for band in up if band.bottom > near.bottom + 1]
