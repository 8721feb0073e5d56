"""Merging a deck's pages into slides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from d2s_eval.readers.decks.cleaning import distinct_lines
from d2s_eval.readers.documents import AuthorSlide

CONTINUED = re.compile(r"[\s,:–—-]+[(\[]?(?:cont(?:inued|['’]?d)?\.?|\d+/\d+)[)\]]?$", re.IGNORECASE)


@dataclass(frozen=True)
class DeckPage:
    number: int  # Counted from 1, hidden pages included.
    title: str
    lines: tuple[str, ...]
    has_bullets: bool = False
    is_divider: bool = False
    is_hidden: bool = False
    is_scanned: bool = False  # It has no text of its own, so any that it is given is from OCR.


def merge_pages(pages: Sequence[DeckPage]) -> tuple[AuthorSlide, ...]:
    """Merge consecutive pages with one title into one slide. The cover gets no title, so it becomes no item."""
    slides = []
    for index, group in enumerate(_groups([page for page in pages if not page.is_hidden])):
        title, lines = group[0].title, [line for page in group for line in page.lines]
        if index == 0 and not any(page.has_bullets for page in group):
            title, lines = "", [title, *lines]
        elif len(group) > 1:
            title = CONTINUED.sub("", title)
        numbers = tuple(page.number for page in group)
        slides.append(AuthorSlide(str(index), title, tuple(distinct_lines(lines)), numbers))
    return tuple(slides)


def _groups(pages: Sequence[DeckPage]) -> Iterator[list[DeckPage]]:
    for _, group in groupby(pages, lambda page: CONTINUED.sub("", page.title).casefold() or page.number):
        yield list(group)
