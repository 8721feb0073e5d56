"""Boxes and lines of text, in points from the top left of a page that has been turned upright."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def shared_width(self, other: "Box") -> float:
        """Return the horizontal overlap, or minus the gap if there is none."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def holds(self, other: "Box") -> bool:
        """Tell whether the other box's centre is inside this one."""
        return (
            self.left <= other.middle <= self.right
            and self.top <= other.top + other.height / 2 <= self.bottom
        )


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Style(NamedTuple):
    font: str
    size: float
    bold: bool
    italic: bool
    monospaced: bool


class Glyph(NamedTuple):
    text: str  # With the space before it, if there is one.
    left: float
    right: float
    baseline: float
    style: Style


@dataclass(frozen=True, eq=False)
class Line:
    page: int
    glyphs: tuple[Glyph, ...]

    @cached_property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs).strip()

    @cached_property
    def styles(self) -> Counter[Style]:
        """Count the letters in each style, or the glyphs if the line has no letters."""
        letters = [glyph for glyph in self.glyphs if glyph.text[-1].isalpha()]
        return Counter(glyph.style for glyph in letters or self.glyphs)

    @cached_property
    def style(self) -> Style:
        """Return the commonest style. Small capitals take the size of the large ones."""
        style = self.styles.most_common(1)[0][0]
        if self.is_capitals:
            return style._replace(size=max(each.size for each in self.styles if each.font == style.font))
        return style

    @property
    def size(self) -> float:
        return self.style.size

    @cached_property
    def baseline(self) -> float:
        return next((glyph for glyph in self.glyphs if glyph.style == self.style), self.glyphs[0]).baseline

    @cached_property
    def box(self) -> Box:
        right = max(glyph.right for glyph in self.glyphs[-3:])
        return Box(
            self.glyphs[0].left, self.baseline - 0.75 * self.size, right, self.baseline + 0.25 * self.size
        )

    @cached_property
    def is_capitals(self) -> bool:
        return sum(map(str.isupper, self.text)) > max(2, 4 * sum(map(str.islower, self.text)))

    @cached_property
    def words(self) -> int:
        """Count the words of three letters or more, which formulas and numbers lack."""
        return len(re.findall(r"[^\W\d_]{3,}", self.text))

    @cached_property
    def spaces(self) -> list[float]:
        """List the widths of the line's spaces in ems, from the narrowest."""
        pairs = pairwise(self.glyphs)
        return sorted(
            (after.left - before.right) / self.size for before, after in pairs if after.text[0] == " "
        )

    @cached_property
    def gaps(self) -> int:
        """Count the spaces that are as wide as those between a table's cells."""
        return sum(space > 1.4 for space in self.spaces)

    @property
    def usual_space(self) -> float:
        return self.spaces[len(self.spaces) // 2] if self.spaces else 0

    @property
    def is_evenly_spaced(self) -> bool:
        return bool(self.spaces) and self.spaces[-1] < max(0.8, 2 * self.usual_space)

    def parted(self) -> tuple["Line", "Line"]:
        """Split the line at the first letter that is in another font than the line starts in."""
        fonts = [(at, glyph.style.font) for at, glyph in enumerate(self.glyphs) if glyph.text[-1].isalpha()]
        end = next((at for at, font in fonts if font != fonts[0][1]), len(self.glyphs))
        return Line(self.page, self.glyphs[:end]), Line(self.page, self.glyphs[end:])

    def has_size(self, size: float) -> bool:
        return abs(self.size - size) <= 0.045 * size

    def follows(self, above: "Line", leading: float = 1.45) -> bool:
        """Tell whether this could be the next line of the same paragraph. `leading` is in ems."""
        return (
            self.page == above.page
            and self.has_size(above.size)
            and 0.5 * self.size < self.baseline - above.baseline <= leading * self.size
            and self.box.shared_width(above.box) > 0
        )


@dataclass(frozen=True)
class PaperPage:
    index: int
    turn: int  # Degrees clockwise that make its text upright.
    area: Box  # Between the running head and foot, once those are known.
    lines: list[Line]
    line_numbers: tuple[Box, ...] = ()

    def lines_in(self, box: Box) -> list[Line]:
        return [line for line in self.lines if box.holds(line.box)]
