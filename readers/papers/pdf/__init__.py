"""Reading a paper's PDF from the position and type of its glyphs."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from pypdfium2 import PdfDocument

from readers.documents import Figure
from readers.errors import InputError
from readers.papers.drafts import Draft
from readers.papers.pdf.captions import Caption, find_captions
from readers.papers.pdf.floats import find_floats, last_float
from readers.papers.pdf.front import addresses, find_front, find_title
from readers.papers.pdf.furniture import without_furniture
from readers.papers.pdf.geometry import Line, Page
from readers.papers.pdf.headings import find_headings, plain
from readers.papers.pdf.ink import Ink
from readers.papers.pdf.layout import Layout, find_layout
from readers.papers.pdf.lines import read_pieces, with_whole_lines, without_marks
from readers.papers.pdf.paragraphs import gather_parts
from readers.pdfs import open_pdf

MAX_CHARACTERS = 2_000_000
MAX_BOOKMARKS = 2_000
WORDS_ON_A_TEXT_PAGE = 15  # More than a library's stamp on a scan.


def read_pdf(path: Path) -> Draft:
    with open_pdf(path) as pdf:
        pages = without_furniture(_read_pages(pdf, path.name))
        _check_has_text(pages, path.name)
        layout = find_layout(pages)
        bookmarks = {plain(mark.get_title()) for mark in islice(pdf.get_toc(), MAX_BOOKMARKS)}
        captions = [find_captions(page, layout) for page in pages]
        captioned = {line for found in captions for caption in found for line in caption.lines}
        lines = [line for page in pages for line in layout.in_order(page.lines) if line not in captioned]
        prose = {line for page in pages for line in layout.prose(page)} - captioned
        title = find_title(next(page for page in pages if page.lines), pdf.get_metadata_value("Title"))

        # Headings bound figures, and what is in a figure is no heading: so they are sought twice.
        cells = {line for page in pages for line in layout.cells(page)} - prose
        likely = [
            each
            for each in find_headings([line for line in lines if line not in cells], prose, layout, bookmarks)
            if each.leads_text or each.number
        ]
        text = (
            prose
            | {line for heading in likely for line in heading.lines}
            | captioned
            | set(title)
            | addresses(pages[0])
        )
        figures, images, inside = _crop(pdf, pages, captions, text, layout)
        lines = [line for line in lines if line not in inside]
        headings = find_headings([line for line in lines if line not in title], prose, layout, bookmarks)

        front = find_front(lines, title, headings, layout)
        parts = gather_parts(front.body, headings, prose, layout)
        return Draft("\n".join(map(without_marks, title)), front.abstract, parts, figures, images, len(pages))


def _read_pages(pdf: PdfDocument, name: str) -> list[Page]:
    pages = []
    characters = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            pages.append(read_pieces(index, page))
        characters += sum(len(line.glyphs) for line in pages[-1].lines)
        if characters > MAX_CHARACTERS:
            raise InputError(name, f"is too large: the limit is {MAX_CHARACTERS:,} characters")
    return with_whole_lines(pages)


def _check_has_text(pages: list[Page], name: str) -> None:
    with_text = sum(sum(line.words for line in page.lines) >= WORDS_ON_A_TEXT_PAGE for page in pages)
    if 4 * with_text < len(pages):
        cause = "is scanned, or has no text that can be copied; run OCR on it, or use the publisher's PDF"
        raise InputError(name, cause)


def _crop(
    pdf: PdfDocument, pages: list[Page], captions: list[list[Caption]], text: set[Line], layout: Layout
) -> tuple[list[Figure], dict[str, bytes], set[Line]]:
    """The figures, their images, and the lines inside them. Only pages with a caption are rendered."""
    figures: dict[str, Figure] = {}
    images: dict[str, bytes] = {}
    inside: set[Line] = set()
    for page, found in zip(pages, captions, strict=True):
        if not found:
            continue
        with closing(pdf[page.index]) as source:
            ink = Ink(source, page.turn)
        boxes = find_floats(page, found, text, layout, ink)
        inside |= {line for line in page.lines if any(box.holds(line.box) for box in boxes.values())}
        for caption in found:
            # Of two captions with one label, such as a table's and its continuation's, the first pictured wins.
            if caption.figure and caption.figure.name not in images:
                figures[caption.figure.name] = caption.figure
                if (
                    png := ink.png(boxes[caption])
                    if caption in boxes
                    else _overleaf(pdf, pages, caption, text)
                ):
                    images[caption.figure.name] = png
    return list(figures.values()), images, inside


def _overleaf(pdf: PdfDocument, pages: list[Page], caption: Caption, text: set[Line]) -> bytes | None:
    """A figure that fills its page has its caption at the top of the next."""
    index = caption.lines[0].page
    if index == 0 or any(line.box.bottom < caption.box.top for line in pages[index].lines):
        return None
    page = pages[index - 1]
    with closing(pdf[page.index]) as source:
        ink = Ink(source, page.turn)
    box = last_float(page, text, ink)
    return ink.png(box) if box else None
