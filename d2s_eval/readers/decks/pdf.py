"""Reading a deck from a PDF."""

import io
from collections.abc import Sequence
from statistics import median

import pypdfium2 as pdfium
from PIL.Image import Image

from d2s_eval.readers.decks import ocr
from d2s_eval.readers.decks.blocks import Block, join_wrapped
from d2s_eval.readers.decks.cleaning import clean_lines, tidy, without_furniture
from d2s_eval.readers.decks.pages import DeckPage
from d2s_eval.readers.decks.rows import read_rows
from d2s_eval.readers.decks.titles import Style, find_style, find_title

IMAGE_SIDE = 1280  # Pixels, on the longer side.
PAPER_CHARACTERS = 2_000  # On a page. A crowded slide has half as many.


def looks_like_slides(document: pdfium.PdfDocument) -> bool:
    """Tell slides from a paper: they are wider than they are tall, and hold far less text."""
    pages = [document[index] for index in range(0, len(document), len(document) // 10 + 1)]
    if median(page.get_width() / page.get_height() for page in pages) < 1:
        return False
    return bool(median(page.get_textpage().count_chars() for page in pages) < PAPER_CHARACTERS)


def read_pages(document: pdfium.PdfDocument) -> list[DeckPage]:
    rows = [read_rows(page) for page in document]
    scanned = {index for index, found in enumerate(rows) if not any(row.words for row in found)}
    if ocr.is_installed():
        for index in scanned:
            rows[index] = ocr.recognise(render(document[index], ocr.WIDTH))
    rows = without_furniture(rows)
    style = find_style(rows)
    return [_page(index + 1, found, style, is_scanned=index in scanned) for index, found in enumerate(rows)]


def _page(number: int, rows: Sequence[Block], style: Style, *, is_scanned: bool) -> DeckPage:
    heading = find_title(rows, style, is_first=number == 1)
    blocks = join_wrapped([row for row in rows if not heading or row not in heading.rows])
    return DeckPage(
        number=number,
        title=tidy(heading.block.text) if heading else "",
        lines=tuple(clean_lines(blocks, style.text_size)),
        has_bullets=sum(block.is_bulleted and block.words > 0 for block in blocks) > 1,
        is_divider=bool(heading and heading.is_divider),
        is_scanned=is_scanned,
    )


def render(page: pdfium.PdfPage, side: int) -> Image:
    image: Image = page.render(scale=side / max(page.get_size()), rev_byteorder=True).to_pil()
    return image


def as_webp(page: pdfium.PdfPage) -> bytes:
    file = io.BytesIO()
    render(page, IMAGE_SIDE).save(file, "WEBP", quality=80, method=1)
    return file.getvalue()
