"""How much room text needs. A PPTX file holds no line breaks, and its fonts are on another machine.

Text is therefore measured in DejaVu Sans, which is as wide as Verdana and wider than most fonts of slides.
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from matplotlib import get_data_path
from PIL import ImageFont

LINE = 1.22  # The height of a line of single spacing, in ems.
UNITS = 200  # To the em.


@dataclass(frozen=True)
class Box:
    """A rectangle. Its lengths are in points, as all in this module are."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class TextStyle:
    size: float
    is_bold: bool = False
    is_capitals: bool = False
    tracking: float = 0  # After each character.
    leading: float = 1  # A multiple of single spacing.
    fixed_leading: float = 0  # Some templates give a length instead.
    gap: float = 0  # Between paragraphs.
    side_margins: float = 14.4  # Both insets, and the bullet's indent.
    end_margins: float = 7.2

    def at(self, size: float) -> Self:
        return replace(self, size=size)

    def height(self, paragraphs: Sequence[str], width: float) -> float:
        lines = sum(self._lines(text, max(width - self.side_margins, self.size)) for text in paragraphs)
        line = self.fixed_leading or self.size * LINE * self.leading
        return lines * line + len(paragraphs) * self.gap + self.end_margins

    def fits(self, paragraphs: Sequence[str], box: Box) -> bool:
        return self.height(paragraphs, box.width) <= box.height

    def shrunk(self, paragraphs: Sequence[str], box: Box, least: float) -> Self | None:
        """Return this style at the largest size that fits, down to `least`, or None if no size does."""
        sizes = (self.size, *range(math.ceil(self.size) - 1, math.ceil(least) - 1, -1))
        return next((style for style in map(self.at, sizes) if style.fits(paragraphs, box)), None)

    def _lines(self, text: str, room: float) -> int:
        lines, used, space = 1, 0.0, self._width(" ")
        for word in (text.upper() if self.is_capitals else text).split():
            width = self._width(word)
            if used and used + width > room:
                lines, used = lines + 1, 0
            # A word that is longer than a line is cut between letters, and each cut can waste one.
            cuts = int(width // max(room - self.size, self.size / 2)) if width > room else 0
            lines, used = lines + cuts, (room if cuts else used + width) + space
        return lines

    def _width(self, word: str) -> float:
        return sum(_advance(letter, self.is_bold) for letter in word) * self.size + len(word) * self.tracking


@lru_cache(10_000)
def _advance(letter: str, is_bold: bool) -> float:
    if unicodedata.east_asian_width(letter) in "WF":  # The font has no CJK, and few emoji.
        return 1.0 if letter.isalpha() else 1.3
    return _font(is_bold).getlength(letter) / UNITS


@cache
def _font(is_bold: bool) -> ImageFont.FreeTypeFont:
    path = Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf")
    return ImageFont.truetype(path, UNITS, layout_engine=ImageFont.Layout.BASIC)
