"""Gathering a page's glyphs into lines, without a review copy's line numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pypdfium2 import PdfPage

from readers.papers.captions import LABEL
from readers.papers.pdf.geometry import Glyph, Line, Page, Style
from readers.papers.pdf.glyphs import read_glyphs

# In ems.
THIN_SPACE, WORD_SPACE, WIDE_SPACE, TAB = 0.11, 0.17, 0.7, 4
LONG_LINE = 30  # Characters.
MARKED_WORD = re.compile(r"(?:[^\W\d_]{3}|[^\d\s][.,;:?!”’)]|\d[.,;]|\d{4})$")


def read_pieces(index: int, page: PdfPage) -> Page:
    """A page whose lines are still cut at every wide space."""
    turn, area, glyphs = read_glyphs(page)
    return Page(index, turn, area, [Line(index, tuple(run)) for run in _runs(glyphs)])


def with_whole_lines(pages: list[Page]) -> Iterator[Page]:
    """Line numbers that are plain on one page give away those in the same type and place on the others."""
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
    """The text without raised footnote marks and citation numbers. Powers stay."""
    text = ""
    for glyph in line.glyphs:
        raised = glyph.style.size < 0.85 * line.size and glyph.baseline < line.baseline - 0.2 * line.size
        if not (raised and glyph.text[-1] in "0123456789,–-*∗†‡⋆§" and MARKED_WORD.search(text[-4:])):
            text += "^" + glyph.text if raised and text.endswith("10") else glyph.text
    return text.strip()


def _runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Glyphs that were drawn one after another along a baseline, with no wide space."""
    run: list[Glyph] = []
    for glyph in glyphs:
        spaced = True
        if run:
            last = run[-1]
            em = max(glyph.style.size, last.style.size)
            gap = (glyph.left - last.right) / em
            wide = WIDE_SPACE * min(glyph.style.size, last.style.size) / em
            if abs(glyph.baseline - last.baseline) > 0.7 * em or not -2 < gap < wide:
                yield run
                run = []
            else:
                # PDFium finds spaces inside spaced-out words, but is right where a letter leans over one.
                leans = last.style.italic or last.text[-1] in "fﬀ"
                spaced = gap > WORD_SPACE or (glyph.text[0] == " " and (gap > THIN_SPACE or leans))
        run.append(Glyph(" " * spaced + glyph.text.lstrip(" "), *glyph[1:]))
    if run:
        yield run


def _continues(line: Line, piece: Line) -> bool:
    em = max(line.size, piece.size)
    gap = (piece.box.left - line.box.right) / em
    columns = len(line.text) > LONG_LINE and len(piece.text) > LONG_LINE and gap > 1.15
    captions = LABEL.match(line.text) and LABEL.match(piece.text)
    return abs(piece.baseline - line.baseline) < 0.5 * em and -2 < gap < TAB and not (columns or captions)


def _line_numbers(pieces: list[Line]) -> set[Line]:
    """Numbers that stand one under another, where running text does not reach."""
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
