"""Reading a paper's PDF from the position and type of its glyphs."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from pypdfium2 import PdfDocument

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.drafts import Draft
from d2s_eval.readers.papers.pdf.candidates import plain
from d2s_eval.readers.papers.pdf.captions import find_captions
from d2s_eval.readers.papers.pdf.cropping import crop
from d2s_eval.readers.papers.pdf.front import addresses, find_front, find_title
from d2s_eval.readers.papers.pdf.furniture import without_furniture
from d2s_eval.readers.papers.pdf.geometry import PaperPage
from d2s_eval.readers.papers.pdf.headings import find_headings
from d2s_eval.readers.papers.pdf.layout import find_layout
from d2s_eval.readers.papers.pdf.lines import read_pieces, with_whole_lines, without_marks
from d2s_eval.readers.papers.pdf.paragraphs import gather_parts
from d2s_eval.readers.pdfs import open_pdf

MAX_CHARACTERS = 1_000_000
MAX_BOOKMARKS = 2_000
WORDS_ON_A_TEXT_PAGE = 15  # More than a library's stamp on a scan.


def read_pdf(path: Path) -> Draft:
    with open_pdf(path) as pdf:
        pages = _read_pages(pdf, path.name)
        layout = find_layout(pages)
        bookmarks = {plain(mark.get_title()) for mark in islice(pdf.get_toc(), MAX_BOOKMARKS)}
        title = find_title(next(page for page in pages if page.lines), pdf.get_metadata_value("Title"))
        captions = [find_captions(page, layout) for page in pages]
        captioned = {line for found in captions for caption in found for line in caption.lines}
        placed = captioned | set(title)
        lines = [line for page in pages for line in layout.in_order(page.lines) if line not in placed]
        prose = {line for page in pages for line in layout.prose(page)} - captioned
        cells = {line for page in pages for line in layout.cells(page)} - prose

        # Headings bound figures, and what is in a figure is no heading: so they are sought twice.
        likely = find_headings([line for line in lines if line not in cells], prose, layout, bookmarks)
        text = prose.union(title, addresses(pages[0]), *(heading.lines for heading in likely))
        crops = crop(pdf, pages, captions, text - captioned, layout)
    lines = [line for line in lines if line not in crops.inside]
    headings = find_headings(lines, prose, layout, bookmarks)
    front = find_front(lines, title, headings, prose, layout)
    return Draft(
        title="\n".join(map(without_marks, title)).rstrip("∗*†‡⋆ "),
        abstract=front.abstract,
        parts=gather_parts(front.body, headings, prose, layout),
        figures=list(crops.figures.values()),
        images=crops.images,
        pages=len(pages),
    )


def _read_pages(pdf: PdfDocument, name: str) -> list[PaperPage]:
    pages = []
    characters = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            pages.append(read_pieces(index, page))
        characters += sum(len(line.glyphs) for line in pages[-1].lines)
        if characters > MAX_CHARACTERS:
            raise InputError(name, f"is too large: the limit is {MAX_CHARACTERS:,} characters")
    pages = without_furniture(list(with_whole_lines(pages)))
    if 4 * sum(sum(line.words for line in page.lines) >= WORDS_ON_A_TEXT_PAGE for page in pages) < len(pages):
        raise InputError(name, "is scanned, or has no text that can be copied; run OCR on it first")
    return pages
