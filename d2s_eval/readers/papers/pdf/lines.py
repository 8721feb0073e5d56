"""Gathering a page's glyphs into lines, without a review copy's line numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pypdfium2 import PdfPage

from d2s_eval.readers.papers.captions import LABEL
from d2s_eval.readers.papers.pdf.geometry import Glyph, Line, PaperPage, Style
from d2s_eval.readers.papers.pdf.glyphs import read_glyphs

# In ems.
THIN_SPACE, WORD_SPACE, WIDE_SPACE, TAB = 0.11, 0.17, 0.7, 4
LONG_LINE = 30  # Characters.
MARKS = "0123456789,–-*∗†‡⋆§"
MARKED_WORD = re.compile(r"(?:[^\W\d_]{3}|[^\d\s][.,;:?!”’)]|\d[.,;]|\d{4}\)?)$")
VARIABLE = re.compile(r"(?<!\w)[^\W\d_]$")


def read_pieces(index: int, page: PdfPage) -> PaperPage:
    """Read a page, leaving its lines cut at every wide space."""
    turn, area, glyphs = read_glyphs(page)
    return PaperPage(index, turn, area, [Line(index, tuple(run)) for run in _runs(glyphs)])


def with_whole_lines(pages: list[PaperPage]) -> Iterator[PaperPage]:
    """Join each page's pieces into lines, and drop line numbers.

    Numbers that clearly count lines on one page identify those in the same type and place on the other pages.
    """
    places = {_place(number) for page in pages for number in _line_numbers(page.lines)}
    for page in pages:
        numbers = {piece for piece in page.lines if piece.text.isdecimal() and _place(piece) in places}
        lines = _join([piece for piece in page.lines if piece not in numbers])
        yield replace(page, lines=lines, line_numbers=tuple(number.box for number in numbers))


def _place(number: Line) -> tuple[Style, int]:
    return number.style, round(number.box.right / 4)


def _join(pieces: list[Line]) -> list[Line]:
    lines: list[Line] = []
    for piece in pieces:
        joins = lines and _continues(lines[-1], piece)
        lines.append(Line(piece.page, lines.pop().glyphs + piece.glyphs) if joins else piece)
    return lines


def without_marks(line: Line) -> str:
    """Return a line's text without raised footnote and citation marks. Powers stay, and an index becomes "x_i"."""
    text = ""
    for glyph in line.glyphs:
        drop = (glyph.baseline - line.baseline) / line.size if glyph.style.size < 0.85 * line.size else 0
        if drop < -0.2:
            if glyph.text[-1] in MARKS and MARKED_WORD.search(text[-5:]):
                continue
            if text.endswith("10"):
                text += "^"
        elif drop > 0.1 and glyph.text.isalpha() and VARIABLE.search(text[-2:]):
            text += "_"
        text += glyph.text
    return text.strip()


def _runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Group the glyphs that were drawn one after another along a baseline, with no wide space."""
    run: list[Glyph] = []
    for glyph in glyphs:
        space = _space_between(run[-1], glyph) if run else " "
        if space is None:
            yield run
            run, space = [], " "
        run.append(Glyph(space + glyph.text.lstrip(" "), *glyph[1:]))
    if run:
        yield run


def _space_between(last: Glyph, glyph: Glyph) -> str | None:
    """Return the space, if any, between two glyphs, or None if they are too far apart to be in one run."""
    em = max(glyph.style.size, last.style.size)
    gap = (glyph.left - last.right) / em
    wide = WIDE_SPACE * min(glyph.style.size, last.style.size) / em
    if abs(glyph.baseline - last.baseline) > 0.7 * em or not -2 < gap < wide:
        return None
    # PDFium finds spaces inside spaced-out words, but is right where a letter leans over one.
    overhangs = last.text[-1] in "fﬀ"
    if glyph.text[0] == " ":
        return " " if gap > THIN_SPACE or overhangs or last.style.italic else ""
    return " " if gap > (THIN_SPACE if overhangs and glyph.text.isupper() else WORD_SPACE) else ""


def _continues(line: Line, piece: Line) -> bool:
    em = max(line.size, piece.size)
    gap = (piece.box.left - line.box.right) / em
    columns = len(line.text) > LONG_LINE and len(piece.text) > LONG_LINE and gap > 1.15
    captions = LABEL.match(line.text) and LABEL.match(piece.text)
    return abs(piece.baseline - line.baseline) < 0.5 * em and -2 < gap < TAB and not (columns or captions)


def _line_numbers(pieces: list[Line]) -> set[Line]:
    """Find the numbers that stand one under another, outside the running text."""
    long = [piece.box for piece in pieces if len(piece.text) > LONG_LINE]
    outside = [
        piece
        for piece in pieces
        if piece.text.isdecimal() and 4 * sum(box.shared_width(piece.box) > 0 for box in long) < len(long)
    ][:500]
    return {
        piece
        for piece in outside
        if _count_up([other for other in outside if other.box.shared_width(piece.box) > 0])
    }


def _count_up(numbers: list[Line]) -> bool:
    values = [int(line.text[:9]) for line in sorted(numbers, key=lambda line: line.baseline)]
    steps = sum(after - before in (1, 5) for before, after in pairwise(values))
    return steps >= max(2, len(values) / 2)
