"""The sentences that a summary is picked from, and the budget that it fills. Imports no numerical library."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from readers.documents import Paper, Section

BUDGET = 125  # Words between spaces: the length of an average abstract.
FEWEST_WORDS, MOST_WORDS = 6, 70  # Beyond these lie fragments, and tables that were read as text.
_TELLING_LETTERS = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str  # Of the top-level section that it is in.
    place: int  # In its own section.


def body_of(paper: Paper) -> list[Sentence]:
    """In the paper's order, each once. The abstract is left out, even where a reader took it for body text."""
    found: dict[str, Sentence] = {}
    for sentence in _sentences(paper):
        found.setdefault(sentence.text, sentence)
    if fitting := [each for each in found.values() if FEWEST_WORDS <= len(each.text.split()) <= MOST_WORDS]:
        return fitting
    starts = (" ".join(text.split()[:MOST_WORDS]) for text in found or [paper.title])
    return [Sentence(text, "", place) for place, text in enumerate(starts) if text]


def fill(ranking: Iterable[int], sentences: Sequence[str], budget: int) -> list[int]:
    """Go down the ranking and take each sentence that still fits. Returns them in the paper's order."""
    chosen = []
    for index in ranking:
        if (words := len(sentences[index].split())) <= budget:
            chosen.append(index)
            budget -= words
    return sorted(chosen)


def _sentences(paper: Paper) -> Iterator[Sentence]:
    top, abstract = "", _letters(paper.abstract)
    for section in paper.sections:
        top = top if section.depth > 1 else section.heading
        if _letters(section.heading) != "abstract":
            for place, text in enumerate(_without(abstract, section)):
                yield Sentence(" ".join(text.split()), top, place)


def _without(abstract: str, section: Section) -> list[str]:
    """Authors may repeat a sentence or two of their abstract. A section with most of it holds the thing itself."""
    texts = [text for text in section.sentences if text.strip()]
    copied = {text for text in texts if _is_from(abstract, _letters(text))}
    holds_it = abstract and sum(len(_letters(text)) for text in copied) > len(abstract) / 2
    return [text for text in texts if not (holds_it and text in copied)]


def _is_from(abstract: str, letters: str) -> bool:
    """By either end, since a heading or a footnote may be glued to the other."""
    return letters[:_TELLING_LETTERS] in abstract or letters[-_TELLING_LETTERS:] in abstract


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
