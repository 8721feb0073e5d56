"""Choosing a figure for a slide. The retriever always has a favourite, so the paper's text must agree."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from d2s_eval.engine.presenting.outline import CLOSING, topics_named
from d2s_eval.engine.presenting.slides import Bullet, Written
from d2s_eval.engine.words import content_words
from d2s_eval.readers.documents import Figure, Paper, Section

_NUMBER = r"(?:(?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,2})?(?!\d)|[IVX]{1,5}\b)"
MENTION = re.compile(rf"\b((?i:fig|tab))(?i:ure|le)?[sS]?\.?\s*({_NUMBER}(?:(?:,? and |, ?| & ){_NUMBER})*)")
MAX_RANK = 2  # For a title that names no section.


def choose_figures(paper: Paper, slides: Sequence[Written], free: Collection[str]) -> list[Figure | None]:
    """Give each figure named in `free` to at most one slide: the one whose sections discuss it most."""
    topics, everywhere = topics_named(paper, [slide.title for slide in slides]), _mentions(paper.sections)
    fits = []
    for place, (slide, topic) in enumerate(zip(slides, topics, strict=True)):
        if CLOSING.match(slide.title):
            continue
        here = _mentions(topic.sections or _sections_quoted(slide.bullets, paper))
        for rank, figure in enumerate(slide.figures if topic.sections else slide.figures[:MAX_RANK]):
            label = next(iter(_labels(figure.caption)), ("", ""))
            if here[label]:
                fits.append((-here[label] / everywhere[label], rank, place, figure))
            elif not (topic.sections and everywhere[label]) and _describes(
                figure, slide.title, everywhere[label]
            ):
                fits.append((0, rank, place, figure))
    chosen: dict[int, Figure] = {}
    for *_, place, figure in sorted(fits, key=lambda fit: fit[:3]):
        if figure.name in free and figure not in chosen.values():
            chosen.setdefault(place, figure)
    return [chosen.get(place) for place in range(len(slides))]


def _sections_quoted(bullets: Sequence[Bullet], paper: Paper) -> list[Section]:
    headings = {bullet.heading for bullet in bullets}
    return [section for section in paper.sections if section.heading in headings]


def _describes(figure: Figure, title: str, mentions: int) -> bool:
    """Tell whether the caption has all the title's words, or half of them if no section cites the figure."""
    words = content_words(title)
    return len(words & content_words(figure.caption)) >= max(len(words) / (1 if mentions else 2), 1)


def _mentions(sections: Iterable[Section]) -> Counter[tuple[str, str]]:
    return Counter(label for section in sections for text in section.sentences for label in _labels(text))


def _labels(text: str) -> list[tuple[str, str]]:
    """List the figures that a text cites: ("tab", "1") and ("tab", "2") for "Tables 1 and 2"."""
    return [
        (kind.lower(), number)
        for kind, numbers in MENTION.findall(text)
        for number in re.findall(_NUMBER, numbers)
    ]
