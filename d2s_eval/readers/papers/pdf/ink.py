"""A rendered page. Ink shows where a figure really is, whatever clips and white boxes it was drawn with."""

import io

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageOps
from pypdfium2 import PdfPage

from d2s_eval.readers.papers.pdf.geometry import Box

DPI = 170
MAX_SIDE = 2600  # Pixels, however large the page.
PAPER = 250  # Anything darker is ink.
BORDER = 6  # Pixels around a crop.


class Ink:
    def __init__(self, page: PdfPage, turn: int) -> None:
        self.scale = min(DPI / 72, MAX_SIDE / max(page.get_size()))
        rotation = (turn - page.get_rotation()) % 360
        self.image = page.render(self.scale, rotation, draw_annots=False).to_pil()
        self.height = self.image.height / self.scale
        self.marks = np.asarray(self.image.convert("L")) < PAPER

    def erase(self, box: Box) -> None:
        """Leave something out of the search for figures, though not out of the picture."""
        self._within(box)[:] = False

    def bands(self, box: Box) -> list[Box]:
        """List the stretches of ink between blank rows, from the top down."""
        marks = self._within(box)
        left, top, _, _ = self._pixels(box)
        bands = []
        for start, stop in _stretches(marks.any(axis=1)):
            across = np.flatnonzero(marks[start:stop].any(axis=0))
            edges = left + across[0], top + start, left + across[-1] + 1, top + stop
            bands.append(Box(*(float(edge) / self.scale for edge in edges)))
        return bands

    def is_framed(self, box: Box, within: Box) -> bool:
        """Tell whether a border or shading passes a box on both sides, as in a table or a boxed example."""
        top, bottom = box.top - 1, box.bottom + 1
        sides = Box(within.left - 9, top, box.left, bottom), Box(box.right, top, within.right + 9, bottom)
        return all(self._within(side).all(axis=0).any() for side in sides)

    def is_ruled(self, box: Box) -> bool:
        """Tell whether a rule runs across nearly all of a box."""
        marks = self._within(box)
        return bool((marks.sum(axis=1) > 0.9 * marks.shape[1]).any())

    def widest_gap(self, box: Box) -> float:
        """Return the middle of the widest blank strip that runs from the box's top to its bottom."""
        blanks = _stretches(~self._within(box).any(axis=0))
        if not blanks:
            return box.middle
        return box.left + sum(max(blanks, key=lambda blank: blank[1] - blank[0])) / 2 / self.scale

    def png(self, box: Box) -> bytes:
        crop = ImageOps.expand(self.image.crop(self._pixels(box)), BORDER, "white")
        crop.save(file := io.BytesIO(), "PNG", compress_level=3)
        return file.getvalue()

    def _pixels(self, box: Box) -> tuple[int, int, int, int]:
        left, top, right, bottom = (max(round(edge * self.scale), 0) for edge in box)
        return left, top, right, bottom

    def _within(self, box: Box) -> NDArray[np.bool_]:
        left, top, right, bottom = self._pixels(box)
        return self.marks[top:bottom, left:right]


def _stretches(flags: ArrayLike) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
