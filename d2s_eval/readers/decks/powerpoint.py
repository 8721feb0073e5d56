"""Reading a deck from a PPTX file. The speaker's notes are no part of a slide, and are left out."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from d2s_eval.readers.decks.blocks import Block
from d2s_eval.readers.decks.cleaning import clean_lines, tidy, without_furniture
from d2s_eval.readers.decks.pages import DeckPage
from d2s_eval.readers.decks.titles import HEAD, Style, find_style, find_title
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.readers.pdfs import read_bytes
from d2s_eval.readers.presentations import check_archive, check_slide_count

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.VERTICAL_BODY)
FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)
TITLE_POINTS, TEXT_POINTS, EMU_A_POINT = 40, 18, 12_700  # The sizes stand for those that a slide inherits.
COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"


@dataclass(frozen=True)
class Placed:
    """A shape, with its box in page heights."""

    shape: Any
    corner: complex
    extent: complex

    @property
    def role(self) -> PP_PLACEHOLDER | None:
        return self.shape.placeholder_format.type if self.shape.is_placeholder else None


class PowerPoint:
    def __init__(self, path: Path) -> None:
        content = read_bytes(path, MAX_BYTES)
        try:
            check_archive(path.name, content)
            deck: Any = Presentation(io.BytesIO(content))
            check_slide_count(path.name, len(deck.slides))
            self._height, self._aspect = deck.slide_height, deck.slide_width / deck.slide_height
            self._hidden = [slide.element.get("show") in ("0", "false") for slide in deck.slides]
            self._shapes = [self._shapes_of(slide) for slide in deck.slides]
            self.pages = self._read_pages()
        except (InputError, MemoryError):
            raise
        except Exception as error:  # A damaged file can fail anywhere in zipfile, zlib, XML or python-pptx.
            raise InputError(path.name, "is broken: it cannot be read as a PPTX file") from error

    def pictures(self, number: int, side: int) -> Image.Image:
        """Draw a slide with only its pictures, which is all that matching figures needs."""
        height = side / max(self._aspect, 1)
        canvas = Image.new("RGBA", (math.ceil(height * self._aspect), math.ceil(height)), "white")
        for placed in self._shapes[number - 1]:
            corner, extent = placed.corner * height, placed.extent * height
            if (
                isinstance(placed.shape, Picture)
                and 1 <= min(extent.real, extent.imag) <= abs(extent) < 8 * height
            ):
                # Pillow cannot draw some kinds, such as EMF, and a linked picture is not in the file.
                with suppress(OSError, ValueError, KeyError, Image.DecompressionBombError):
                    picture = _cropped(placed.shape).resize((round(extent.real), round(extent.imag)))
                    canvas.paste(picture, (round(corner.real), round(corner.imag)), picture)
        return canvas

    def _shapes_of(self, slide: Any) -> list[Placed]:
        # Shapes that hold equations come wrapped in alternatives, which python-pptx passes over.
        for wrapper in list(slide.element.iter(f"{COMPATIBILITY}AlternateContent")):
            for chosen in wrapper.findall(f"{COMPATIBILITY}Choice[1]/*"):
                wrapper.addprevious(chosen)
        shapes = [
            placed
            for placed in _placed(slide.shapes, 0j, complex(1, 1) / self._height)
            if placed.role in TITLES or (placed.role not in FURNITURE and self._is_on_slide(placed))
        ]
        return sorted(shapes, key=lambda placed: (round(placed.corner.imag * 20), placed.corner.real))

    def _is_on_slide(self, placed: Placed) -> bool:
        near, far = placed.corner, placed.corner + placed.extent
        return near.real < self._aspect and near.imag < 1 and far.real >= 0 and far.imag >= 0

    def _read_pages(self) -> list[DeckPage]:
        titles = [self._title(shapes) for shapes in self._shapes]
        texts = [
            [block for placed in shapes if placed.role not in TITLES for block in self._blocks(placed)]
            for shapes in self._shapes
        ]
        texts = without_furniture(texts)
        style = find_style(
            [[title] if title else blocks for title, blocks in zip(titles, texts, strict=True)]
        )
        style = replace(style, text_size=self._size(TEXT_POINTS))
        return [self._page(index, titles[index], blocks, style) for index, blocks in enumerate(texts)]

    def _page(self, index: int, title: Block | None, blocks: list[Block], style: Style) -> DeckPage:
        is_divider = bool(title and index and title.top > HEAD and len(blocks) <= 1)
        if not title and (heading := find_title(blocks, style, is_first=index == 0)):
            title, is_divider = heading.block, heading.is_divider
            blocks = [block for block in blocks if block not in heading.rows]
        return DeckPage(
            number=index + 1,
            title=tidy(title.text) if title else "",
            lines=tuple(clean_lines(blocks, style.text_size)),
            has_bullets=any(block.is_bulleted for block in blocks),
            is_divider=is_divider,
            is_hidden=self._hidden[index],
        )

    def _title(self, shapes: list[Placed]) -> Block | None:
        for placed in shapes:
            if placed.role in TITLES and (blocks := list(self._blocks(placed))):
                return replace(blocks[0], text=" ".join(block.text for block in blocks))
        return None

    def _blocks(self, placed: Placed) -> Iterator[Block]:
        left, top, right = placed.corner.real, placed.corner.imag, (placed.corner + placed.extent).real
        for text, points, is_bulleted in _paragraphs(placed):
            size = self._size(points or (TITLE_POINTS if placed.role in TITLES else TEXT_POINTS))
            block = Block(" ".join(text.split()), left, right, top, top + size, size, is_bulleted).unmarked()
            if block.text:
                yield block
                top += 1.2 * size

    def _size(self, points: float) -> float:
        return float(points * EMU_A_POINT / self._height)


def _placed(shapes: Any, origin: complex, scale: complex) -> Iterator[Placed]:
    """Yield every shape with its place on the slide, converting grouped shapes from their group's coordinates."""

    def scaled(x: int | None, y: int | None, by: complex) -> complex:
        return complex((x or 0) * by.real, (y or 0) * by.imag)

    for shape in shapes:
        corner = origin + scaled(shape.left, shape.top, scale)
        extent = scaled(shape.width, shape.height, scale)
        if isinstance(shape, GroupShape):
            inner = shape.element.chExt
            within = complex(extent.real / (inner.cx or 1), extent.imag / (inner.cy or 1))
            yield from _placed(
                shape.shapes, corner - scaled(shape.element.chOff.x, shape.element.chOff.y, within), within
            )
        else:
            yield Placed(shape, corner, extent)


def _paragraphs(placed: Placed) -> Iterator[tuple[str, float, bool]]:
    """Yield each paragraph's text, its size where it states one, and whether it is an entry of a list."""
    if getattr(placed.shape, "has_table", False):
        for row in placed.shape.table.rows:
            yield " ".join(cell.text for cell in row.cells), 0, False
    elif placed.shape.has_text_frame:
        for paragraph in placed.shape.text_frame.paragraphs:
            find = paragraph._p.xpath
            sizes = find("a:r/a:rPr/@sz") or find("../a:lstStyle/a:lvl1pPr/a:defRPr/@sz")
            is_listed = find("a:pPr/a:buChar | a:pPr/a:buAutoNum") or (
                placed.role in BODIES and not find("a:pPr/a:buNone")
            )
            yield paragraph.text, max(map(int, sizes), default=0) / 100, bool(is_listed)


def _cropped(shape: Picture) -> Image.Image:
    image = Image.open(io.BytesIO(shape.image.blob)).convert("RGBA")
    left, right = (round(share * image.width) for share in (shape.crop_left, 1 - shape.crop_right))
    top, bottom = (round(share * image.height) for share in (shape.crop_top, 1 - shape.crop_bottom))
    return image.crop((left, top, right, bottom))
