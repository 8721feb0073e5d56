"""Finding the figure or table that each caption belongs to: the ink between it and the nearest other text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from readers.papers.captions import is_table
from readers.papers.pdf.captions import Caption
from readers.papers.pdf.geometry import Box, Line, Page, around
from readers.papers.pdf.ink import Ink
from readers.papers.pdf.layout import Layout

# In points.
RULE = 2  # The thickest.
SMALLEST = 14  # The height of a figure.
FARTHEST = 60  # Between a caption and its figure, or two parts of one figure.
OVERHANG = 40  # How far a figure may reach into the margin.


@dataclass(frozen=True)
class Surroundings:
    """The bands of ink on either side of a caption, nearest first."""

    caption: Caption
    above: list[Box]
    below: list[Box]

    def distance(self, bands: list[Box]) -> float:
        if not bands or around(bands).height < SMALLEST:
            return float("inf")
        return -bands[0].shared_height(self.caption.box)


def find_floats(
    page: Page, captions: list[Caption], text: set[Line], layout: Layout, ink: Ink
) -> dict[Caption, Box]:
    """`text` holds the page's paragraphs and headings, which no figure includes."""
    captioned = {line for caption in captions for line in caption.lines}
    lines = [line for line in page.lines if line in text and line not in captioned]
    lines = [line for line in lines if not ink.is_framed(line.box, layout.column(line))]
    listings = {each: box for each in captions if not each.figure and (box := _ruled(each, layout, ink))}
    walls = [line.box for line in lines] + [caption.box for caption in captions]
    walls += [*listings.values(), *_footnotes(page, layout, ink)]
    for wall in walls:
        ink.erase(Box(wall.left - 1, wall.top - 1.5, wall.right + 1, wall.bottom + 1))
    _erase_page_rules(page, ink)
    found = [
        _surroundings(caption, walls, page, layout, ink) for caption in captions if caption not in listings
    ]
    chosen: dict[Caption, list[Box]] = {}
    # Captions with only one side to choose, and then figures, settle what is left for tables.
    for each in sorted(found, key=lambda each: (_has_choice(each), _heads_a_table(each.caption))):
        taken = [around(bands) for bands in chosen.values() if bands]
        chosen[each.caption] = _beside(each.caption, walls, page, layout, ink) or _choose(each, taken)
    _share_out(chosen)
    return listings | {caption: around(bands) for caption, bands in chosen.items() if bands}


def last_float(page: Page, text: set[Line], ink: Ink) -> Box | None:
    """A large picture below all of a page's text."""
    _erase_page_rules(page, ink)
    top = max((line.box.bottom + 1 for line in page.lines if line in text), default=page.area.top)
    bands = ink.bands(page.area._replace(top=top))
    return around(bands) if bands and around(bands).height > page.area.height / 4 else None


def _ruled(caption: Caption, layout: Layout, ink: Ink) -> Box | None:
    """An algorithm has a rule over its caption, one under it, and one after its last line."""
    box = caption.box
    lane = Box(box.left, box.top - 8, layout.column(caption.lines[0]).right, ink.height)
    rules = [band for band in ink.bands(lane) if band.height < RULE and band.width > 0.9 * box.width]
    return (
        around(rules[:3])
        if len(rules) > 2 and rules[0].top < box.top and rules[1].top < box.bottom + 8
        else None
    )


def _footnotes(page: Page, layout: Layout, ink: Ink) -> Iterator[Box]:
    """Small print under a short rule at a column's edge."""
    small = [line for line in page.lines if line.size < 0.95 * layout.body.size]
    for line in small:
        column = layout.column(line)
        bands = ink.bands(Box(column.left - 2, line.box.top - 9, column.right, line.box.top - 1))
        rules = [band for band in bands if band.height < 1 and 25 < band.width < 0.5 * column.width]
        if rules and abs(rules[-1].left - column.left) < RULE and line.box.left < column.left + 20:
            note = [line]
            for other in sorted(small, key=lambda each: each.baseline):
                note += [other] * other.follows(note[-1], 1.6)
            yield around([rules[-1], *(each.box for each in note)])


def _erase_page_rules(page: Page, ink: Ink) -> None:
    """The rules under a running head and over a foot."""
    bands = ink.bands(page.area)
    for band in bands[:1] + bands[-1:]:
        if band.height < RULE and min(band.top - page.area.top, page.area.bottom - band.bottom) < 12:
            ink.erase(band)


def _surroundings(caption: Caption, walls: list[Box], page: Page, layout: Layout, ink: Ink) -> Surroundings:
    box = caption.box
    lane = _lane(caption, walls, page, layout, ink)
    inner = lane._replace(left=lane.left + 8, right=lane.right - 8)
    across = [wall for wall in walls if wall.shared_width(inner) > 0 and wall != box]
    top = max((wall.bottom for wall in across if wall.bottom <= box.top + 2), default=page.area.top)
    bottom = min((wall.top for wall in across if wall.top >= box.bottom - 2), default=page.area.bottom)
    above = ink.bands(lane._replace(top=top, bottom=box.top))[::-1]
    below = ink.bands(lane._replace(top=box.bottom, bottom=bottom))
    return Surroundings(caption, _connected(above), _connected(below))


def _lane(caption: Caption, walls: list[Box], page: Page, layout: Layout, ink: Ink) -> Box:
    """The strip of the page that a caption's figure lies in: its columns, less what its neighbours take."""
    box = caption.box
    own = around([box, *(layout.column(line) for line in caption.lines)])
    left, right = own.left - OVERHANG, own.right + OVERHANG
    for column in layout.columns[page.index]:
        if column.shared_width(own) > 0:
            continue
        # A short caption under one end of a wide figure: no blank gutter runs beside it.
        gutter = (column.right + own.left) / 2 if column.left < own.left else (own.right + column.left) / 2
        strip = Box(gutter - 1, box.top - 40, gutter + 1, box.bottom + 40)
        beside = [wall for wall in walls if wall.shared_width(column) > 9 and wall.shared_height(box) > -9]
        if not beside and ink.bands(strip):
            left, right = min(left, column.left - OVERHANG), max(right, column.right + OVERHANG)
        elif column.left < own.left:
            left = max(left, gutter)
        else:
            right = min(right, gutter)
    if len(layout.columns[page.index]) == 1 and own.left - OVERHANG > 2.5 * OVERHANG:
        left = 0  # Wide figures reach into a wide margin.
    for wall in walls:
        if wall.shared_height(box) > -4 and wall.shared_width(box) < 0 and left < wall.middle < right:
            first, second = sorted((wall, box))
            between = ink.widest_gap(Box(first.right - 4, box.top - 50, second.left + 4, box.bottom + 10))
            left, right = (max(left, between), right) if first is wall else (left, min(right, between))
    return Box(left, page.area.top, right, page.area.bottom)


def _connected(bands: list[Box]) -> list[Box]:
    breaks = (
        index for index, (near, far) in enumerate(pairwise(bands), 1) if near.shared_height(far) < -FARTHEST
    )
    return bands[: next(breaks, None)]


def _has_choice(found: Surroundings) -> bool:
    return max(found.distance(found.above), found.distance(found.below)) < FARTHEST


def _heads_a_table(caption: Caption) -> bool:
    return caption.figure is None or is_table(caption.figure)


def _choose(found: Surroundings, taken: list[Box]) -> list[Box]:
    """A figure is usually above its caption. A table is on the nearer side, unless that is another's."""

    def cost(bands: list[Box]) -> float:
        claimed = bool(bands) and any(box.holds(bands[0]) for box in taken)
        unusual = bands is (found.above if _heads_a_table(found.caption) else found.below)
        prejudice = 2 if found.caption.figure and is_table(found.caption.figure) else 40
        return found.distance(bands) + 15 * claimed + prejudice * unusual

    bands = min(found.above, found.below, key=cost)
    return bands if found.distance(bands) < 3 * FARTHEST else []


def _beside(caption: Caption, walls: list[Box], page: Page, layout: Layout, ink: Ink) -> list[Box]:
    """Some journals set a narrow caption next to its figure, level with the figure's top or bottom."""
    box, text = caption.box, around(layout.columns[page.index])
    over_or_under = ink.bands(box._replace(top=box.top - 20, bottom=box.bottom + 20))
    if box.width > 0.36 * text.width or over_or_under:
        return []
    if any(wall.shared_height(box) > 0 and wall != box for wall in walls):
        return []
    left, right = (box.right + 2, page.area.right) if box.middle < text.middle else (0, box.left - 2)
    lane = page.area._replace(left=left, right=right)
    across = [wall for wall in walls if wall.shared_width(lane) > 0]
    top = max((wall.bottom for wall in across if wall.bottom <= box.top), default=lane.top)
    bottom = min((wall.top for wall in across if wall.top >= box.bottom), default=lane.bottom)
    bands = ink.bands(lane._replace(top=top, bottom=bottom))
    level = sum(max(band.shared_height(box), 0) for band in bands) > 0.3 * box.height
    return (
        bands if level and min(abs(bands[0].top - box.top), abs(bands[-1].bottom - box.bottom)) < 20 else []
    )


def _share_out(chosen: dict[Caption, list[Box]]) -> None:
    """Two floats between their two captions part at the widest space."""
    downward = {
        each: bands for each, bands in chosen.items() if len(bands) > 1 and bands[0].top > each.box.top
    }
    for upper, down in downward.items():
        rivals = [
            up
            for lower, up in chosen.items()
            if up and lower.box.top > max(upper.box.top, up[0].top)
            if min(around(down).shared_height(around(up)), around(down).shared_width(around(up))) > 0
        ]
        if rivals:
            near, far = min(pairwise(down), key=lambda pair: pair[0].shared_height(pair[1]))
            down[:] = [band for band in down if band.top < far.top]
            for up in rivals:
                up[:] = [band for band in up if band.bottom > near.bottom + 1]
