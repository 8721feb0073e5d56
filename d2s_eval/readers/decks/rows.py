"""Reading the rows of text on one page of a PDF deck."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from d2s_eval.readers.decks.blocks import BULLET, ENUMERATOR, Block
from d2s_eval.readers.letters import ACCENTS, LIGATURES, accented

# In these fonts, a bullet has the code of a letter.
DINGBATS = re.compile(rb"wingding|webding|dingbat|msam|marvosym|awesome", re.IGNORECASE)
# Old TeX fonts set an accent as a character of its own, before its letter.
LOOSE_ACCENT = re.compile(f"([{''.join(ACCENTS)}])([A-Za-zı])")
HYPHEN_AT_A_BREAK = 2  # PDFium's code for it.
GRID = 100_000


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    follows_space: bool


class PageTransform:
    """A transform from PDF coordinates to those of the page as it is shown, which may be cropped and turned."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.height = page.get_height()
        self.aspect = page.get_width() / self.height
        to_grid = pdfium.PdfPosConv(page, (0, 0, round(GRID * self.aspect), GRID, 0)).to_bitmap
        origin, across, up = (complex(*to_grid(*point)) / GRID for point in ((0, 0), (1000, 0), (0, 1000)))
        self._origin, self._across, self._up = origin, (across - origin) / 1000, (up - origin) / 1000

    def direction(self, x: float, y: float) -> complex:
        return x * self._across + y * self._up

    def point(self, x: float, y: float) -> complex:
        return self._origin + self.direction(x, y)


def read_rows(page: pdfium.PdfPage) -> list[Block]:
    transform = PageTransform(page)
    rows = [_row(glyphs) for glyphs in _runs(_glyphs(page.get_textpage(), transform))]
    dots = [*_dots(page, transform), *(row for row in rows if not row.text)]
    # A shadow is the same text, drawn again.
    distinct = {(row.text, round(row.left * 50), round(row.top * 50)): row for row in rows if row.text}
    return [
        replace(row, is_bulleted=True) if any(_is_bullet_of(row, dot) for dot in dots) else row
        for row in distinct.values()
    ]


def _glyphs(text: pdfium.PdfTextPage, transform: PageTransform) -> Iterator[Glyph]:
    """Yield the glyphs that are level and on the page. Beamer hides what is yet to come by moving it off."""
    matrix, box, font = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.create_string_buffer(128)
    x, y = ctypes.c_double(), ctypes.c_double()
    follows_space = True
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        character = "-" if code == HYPHEN_AT_A_BREAK else chr(min(code, 0x10FFFF))
        if character.isspace():
            follows_space = True
            continue
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        along, origin = transform.direction(matrix.a, matrix.b), transform.point(x.value, y.value)
        size = abs(raw.FPDFText_GetFontSize(text, index)) * abs(along)
        is_on_page = 0 <= origin.real < transform.aspect and 0 < origin.imag < 1.01
        if abs(along.imag) >= 0.1 * along.real or not is_on_page:
            continue
        left, right = sorted(
            transform.point(*corner).real for corner in ((box.left, box.top), (box.right, box.bottom))
        )
        if size < 0.004:  # A bitmap font states no size.
            size = abs(transform.direction(0, box.top - box.bottom))
        if follows_space:
            raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
            character = "•" if DINGBATS.search(font.value) else character
        if size >= 0.004 and math.isfinite(size + left + right):
            yield Glyph(character, left, right, origin.imag, size, follows_space)
        follows_space = False


def _runs(glyphs: Iterator[Glyph]) -> list[list[Glyph]]:
    """Group glyphs into rows. A row ends at a gap, such as that between two columns."""
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        if runs and _follows(runs[-1][-1], glyph):
            is_apart = not -0.1 < (glyph.left - runs[-1][-1].right) / glyph.size < 0.1
            is_level = abs(glyph.baseline - runs[-1][-1].baseline) < 0.1 * glyph.size
            # PDFium takes the step to a superscript for a space.
            runs[-1].append(glyph if is_apart or is_level else glyph._replace(follows_space=False))
        elif run := next((run for run in runs[-20:] if _follows(run[-1], glyph, overlap=0.2)), None):
            run.append(glyph._replace(follows_space=glyph.left - run[-1].right > glyph.size / 6))
        else:
            runs.append([glyph])
    return runs


def _follows(last: Glyph, glyph: Glyph, *, overlap: float = 1.5) -> bool:
    size = max(last.size, glyph.size)
    reach = 2 if last.text in ".):" else 1.1  # A tab may follow a number or a label.
    return (
        abs(glyph.baseline - last.baseline) < 0.6 * size
        and -overlap < (glyph.left - last.right) / size < reach
    )


def _row(glyphs: list[Glyph]) -> Block:
    tallest = max(glyphs, key=lambda glyph: (glyph.text.isalpha() and glyph.text.isascii(), glyph.size))
    first = glyphs[0]
    is_numbered_ball = first.text.isdigit() and first.size < 0.8 * tallest.size  # Or a footnote's mark.
    is_bulleted = is_numbered_ball or bool(BULLET.match(_text(glyphs[:2]))) or not _text(glyphs[:1])
    shown = glyphs[is_bulleted:]
    text = _text(shown)
    return Block(
        text=text,
        left=(shown or glyphs)[0].left,
        right=glyphs[-1].right,
        top=tallest.baseline - 0.8 * tallest.size,
        bottom=tallest.baseline + 0.2 * tallest.size,
        size=tallest.size,
        is_bulleted=is_bulleted and not ENUMERATOR.match(text),
    )


def _text(glyphs: list[Glyph]) -> str:
    text = "".join(f" {glyph.text}" if glyph.follows_space else glyph.text for glyph in glyphs)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").translate(LIGATURES)
    text = LOOSE_ACCENT.sub(lambda pair: accented(pair[2], pair[1]), text)
    return " ".join(re.sub("[\0-\x1f\x7f-\x9f\ufffe\uffff]", "", unicodedata.normalize("NFC", text)).split())


def _dots(page: pdfium.PdfPage, transform: PageTransform) -> Iterator[Block]:
    """Yield the small, roughly square drawings, which may be bullets."""
    for drawing in page.get_objects(max_depth=1):
        if drawing.type != raw.FPDF_PAGEOBJ_TEXT:
            left, bottom, right, top = drawing.get_bounds()
            size = (top - bottom) / transform.height
            if 0.006 < size < 0.05 and 0.6 < (right - left) / (top - bottom) < 1.6:
                centre = transform.point((left + right) / 2, (top + bottom) / 2)
                near, far = centre - complex(size, size) / 2, centre + complex(size, size) / 2
                yield Block("", near.real, far.real, near.imag, far.imag, size)


def _is_bullet_of(row: Block, dot: Block) -> bool:
    is_beside = row.top < dot.middle < row.bottom and 0.1 < (row.left - dot.right) / row.size < 2.2
    return is_beside and (dot.is_bulleted or dot.size < 0.95 * row.size)
