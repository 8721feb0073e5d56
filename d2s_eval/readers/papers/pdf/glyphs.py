"""Reading the visible, upright glyphs of a page through PDFium."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, raw

from d2s_eval.readers.letters import ACCENTS, accented
from d2s_eval.readers.papers.pdf.geometry import Box, Glyph, Style

# Few fonts state their weight or slant truly, so their names count too.
BOLD = re.compile(r"(?i:bold|black|heavy|demi|medi(?!um))|BX|CMB\d|[-.]BI?$|-S?Bd|-Sb|T[BZ]I?$")
ITALIC = re.compile(r"(?i:ital|obli|slant)|(CM|SF)(BX)?(TI|SL)|[-.]B?I$|It$|T[BZ]?I$")
MONOSPACED = re.compile(
    r"(?i:mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|txtt)|(CM|SF)TT|CM(SL|I)TT|SF[SI]T"
)
SUBSET = re.compile(r"^[A-Z]{6}\+|\+\w\w$")  # Some publishers keep ligatures in a font named "Body+fb".
ITALIC_FLAG = 1 << 6
LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's own marks.


class Pen(NamedTuple):
    """The style, angle and visibility that all the glyphs of one text object share."""

    style: Style
    turn: int | None  # None for a slanting watermark.
    visible: bool


class Character(NamedTuple):
    """A character as PDFium gives it, in the PDF's own coordinates."""

    text: str
    pen: Pen
    x: float
    y: float
    edges: tuple[float, float, float, float]


def read_glyphs(page: PdfPage) -> tuple[int, Box, list[Glyph]]:
    """Return the rotation that makes most of the text upright, the rotated page's box, and the upright text."""
    found = list(_characters(page))
    # A scan's recognised text is all invisible. Elsewhere, such text is a typesetter's note or worse.
    visible = [each for each in found if each.pen.visible]
    found = visible if 4 * len(visible) > len(found) else found
    turns = Counter(each.pen.turn for each in found if each.pen.turn is not None)
    turn = max(turns, key=turns.__getitem__, default=0)
    left, bottom, right, top = page.get_bbox()
    area = Box(0, 0, *((top - bottom, right - left) if turn % 180 else (right - left, top - bottom)))
    glyphs = []
    for text, pen, x, y, (x0, y0, x1, y1) in found:
        if pen.turn != turn or x1 < left or x0 > right or y1 < bottom or y0 > top:
            continue
        match turn:
            case 0:
                place = x - left, x1 - left, top - y
            case 90:
                place = y - bottom, y1 - bottom, x - left
            case 180:
                place = right - x, right - x0, y - bottom
            case _:
                place = top - y, top - y0, right - x
        glyphs.append(Glyph(text, *place, pen.style))
    return turn, area, _with_accents(glyphs)


def _characters(page: PdfPage) -> Iterator[Character]:
    with closing(page.get_textpage()) as textpage:
        handle = textpage.raw
        pens: dict[bytes, Pen] = {}
        x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        space = ""
        for index in range(textpage.count_chars()):
            character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
            if character.isspace():
                space = " "
                continue
            text_object = raw.FPDFText_GetTextObject(handle, index)
            if (address := bytes(text_object)) not in pens:
                pens[address] = _pen(handle, index, text_object)
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            if character in LINE_END_HYPHENS:
                character = "-"
            edges = box.left, box.bottom, box.right, box.top
            yield Character(space + character, pens[address], x.value, y.value, edges)
            space = ""


def _pen(handle: Any, index: int, text_object: Any) -> Pen:
    name, flags, matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    mode = raw.FPDFTextObj_GetTextRenderMode(text_object)
    font = SUBSET.sub("", name.value.decode(errors="replace"))
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    style = Style(
        font,
        size=max(round(abs(raw.FPDFText_GetFontSize(handle, index)) * scale, 1), 0.1),
        bold=bool(BOLD.search(font)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        italic=bool(ITALIC.search(font) or flags.value & ITALIC_FLAG),
        monospaced=bool(MONOSPACED.search(font)),
    )
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360
    visible = (
        mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        and style.size > 1
        and _leaves_ink(handle, index, text_object)
    )
    return Pen(style, None if angle % 90 else angle, visible)


def _leaves_ink(handle: Any, index: int, text_object: Any) -> bool:
    """Tell whether text shows. White, clear and empty glyphs do not, as where a drawing hides a formula's source."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFText_GetFillColor(handle, index, red, green, blue, alpha)
    raw.FPDFPageObj_GetBounds(text_object, left, bottom, right, top)
    return (
        alpha.value > 0 and min(red.value, green.value, blue.value) < 250 and top.value - bottom.value > 0.01
    )


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Put each accent on its letter. TeX draws the two apart, and PDFium may list them some words apart."""
    placed = set()
    for index, accent in enumerate(glyphs):
        if accent.text[-1] in ACCENTS:
            middle = (accent.left + accent.right) / 2
            for other in range(max(index - 100, 0), min(index + 100, len(glyphs))):
                letter = glyphs[other]
                under = abs(letter.baseline - accent.baseline) < 0.5 * letter.style.size
                if under and letter.left < middle < letter.right and letter.text[-1] not in ACCENTS:
                    glyphs[other] = letter._replace(text=accented(letter.text, accent.text[-1]))
                    placed.add(index)
                    break
    return [glyph for index, glyph in enumerate(glyphs) if index not in placed]
