"""Reading an author's deck from a PDF or PPTX file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from d2s_eval.readers.decks import ocr, pdf
from d2s_eval.readers.decks.pages import DeckPage, merge_pages
from d2s_eval.readers.documents import AuthorSlide
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.pdfs import open_pdf

MATCHED_SIDE = 960  # Pixels, on the longer side of a page that is searched for figures.


@dataclass(frozen=True)
class ReadDeck:
    pages: tuple[DeckPage, ...]
    slides: tuple[AuthorSlide, ...]  # Untitled slides are kept, since a person may yet give them a title.
    images: dict[int, bytes] = field(default_factory=dict)  # WebP, by page. A PPTX file has none.

    def summary(self) -> dict[str, Any]:
        return {
            "title": next((page.title for page in self.pages if page.title and not page.is_hidden), ""),
            "pages": len(self.pages),
            "slide_titles": [page.title or None for page in self.pages],
            "divider_pages": [page.number for page in self.pages if page.is_divider],
            "hidden_pages": [page.number for page in self.pages if page.is_hidden],
            "scanned_pages": [page.number for page in self.pages if page.is_scanned],
            "ocr": ocr.is_installed(),
            "slides": [asdict(slide) for slide in self.slides if slide.title],
        }


def is_deck(path: Path) -> bool:
    """Tell whether a PDF holds slides, and not a paper."""
    with open_pdf(path) as document:
        return pdf.looks_like_slides(document)


def read_deck(
    path: Path, figures: Mapping[str, bytes] | None = None, *, with_images: bool = True
) -> ReadDeck:
    """Read a deck, and link each slide to the figures it shows. `figures` holds the paper's images, by name."""
    if path.suffix.lower() == ".pptx":
        from d2s_eval.readers.decks.powerpoint import PowerPoint  # Imported here, since it is slow to load.

        deck = PowerPoint(path)
        return ReadDeck(tuple(deck.pages), _slides(path, deck.pages, figures, deck.pictures))
    with open_pdf(path) as document:
        pages = pdf.read_pages(document)
        slides = _slides(path, pages, figures, lambda number, side: pdf.render(document[number - 1], side))
        images = {page.number: pdf.as_webp(document[page.number - 1]) for page in pages if with_images}
    return ReadDeck(tuple(pages), slides, images)


def _slides(
    path: Path,
    pages: Sequence[DeckPage],
    figures: Mapping[str, bytes] | None,
    draw: Callable[[int, int], Image],
) -> tuple[AuthorSlide, ...]:
    slides = merge_pages(pages)
    if not any(slide.title or slide.lines for slide in slides):
        raise InputError(path.name, _why_empty(pages))
    if not figures:
        return slides
    from d2s_eval.readers.decks.matching import FigureFinder  # Imported here, since OpenCV is slow to load.

    finder = FigureFinder(figures)
    return tuple(
        replace(slide, figures=finder.figures_on(draw(number, MATCHED_SIDE) for number in slide.pages))
        for slide in slides
    )


def _why_empty(pages: Sequence[DeckPage]) -> str:
    if not any(page.is_scanned for page in pages):
        return "has no slide with text"
    if ocr.is_installed():
        return "is scanned: its pages are pictures, and Tesseract found no text in them"
    return "is scanned: its pages are pictures. Install Tesseract to have them read, or export the deck with its text"
