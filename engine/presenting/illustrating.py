"""Choosing a figure for a slide. The retriever always has a favourite, so the paper's text must agree."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from engine.keywords import keyword_tree, keywords_for
from engine.presenting.outline import CLOSING, Topic, propose_outline
from engine.presenting.slides import Bullet, Written
from filter.words import content_words
from readers.documents import Figure, Paper, Section

_NUMBER = r"(?:(?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,2})?(?!\d)|[IVX]{1,5}\b)"
MENTION = re.compile(rf"\b((?i:fig|tab))(?i:ure|le)?[sS]?\.?\s*({_NUMBER}(?:(?:,? and |, ?| & ){_NUMBER})*)")
MAX_RANK = 2  # Where the title's own section does not cite the figure.


def choose_figures(paper: Paper, slides: Sequence[Written], free: Collection[str]) -> list[Figure | None]:
    """Each figure that is named in `free` goes to at most one slide: the one whose sections discuss it most."""
    outline, everywhere = propose_outline(paper), _mentions(paper.sections)
    fits = []
    for place, slide in enumerate(slides):
        if CLOSING.match(slide.title):
            continue
        named = _sections_named(slide.title, paper, outline)
        here = _mentions(named or _sections_quoted(slide.bullets, paper))
        for rank, figure in enumerate(slide.figures if named else slide.figures[:MAX_RANK]):
            label = next(iter(_labels(figure.caption)), ("", ""))
            if here[label]:
                fits.append((-here[label] / everywhere[label], rank, place, figure))
            elif rank < MAX_RANK and _describes(figure, slide.title, is_cited=label in everywhere):
                fits.append((0, rank, place, figure))
    chosen: dict[int, Figure] = {}
    for *_, place, figure in sorted(fits, key=lambda fit: fit[:3]):
        if figure.name in free and figure not in chosen.values():
            chosen.setdefault(place, figure)
    return [chosen.get(place) for place in range(len(slides))]


def _sections_named(title: str, paper: Paper, outline: Sequence[Topic]) -> Sequence[Section]:
    if proposed := next((topic.sections for topic in outline if topic.title == title), None):
        return proposed
    headings = keywords_for(title, keyword_tree(paper))
    return [section for section in paper.sections if section.heading in headings]


def _sections_quoted(bullets: Sequence[Bullet], paper: Paper) -> list[Section]:
    headings = {bullet.heading for bullet in bullets}
    return [section for section in paper.sections if section.heading in headings]


def _describes(figure: Figure, title: str, *, is_cited: bool) -> bool:
    """Its caption has all the title's words, or half of them if no section claims the figure."""
    words = content_words(title)
    return len(words & content_words(figure.caption)) >= max(len(words) / (1 if is_cited else 2), 1)


def _mentions(sections: Iterable[Section]) -> Counter[tuple[str, str]]:
    return Counter(label for section in sections for text in section.sentences for label in _labels(text))


def _labels(text: str) -> list[tuple[str, str]]:
    """("tab", "1") and ("tab", "2") for "Tables 1 and 2"."""
    return [
        (kind.lower(), number)
        for kind, numbers in MENTION.findall(text)
        for number in re.findall(_NUMBER, numbers)
    ]
