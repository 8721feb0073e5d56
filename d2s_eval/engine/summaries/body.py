"""The sentences that a summary is picked from, and the budget that it fills. Imports no numerical library."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from d2s_eval.readers.documents import Paper, Section

BUDGET = 125  # Words between spaces: the length of an average abstract.
FEWEST_WORDS, MOST_WORDS = 6, 70  # Beyond these lie fragments, and tables that were read as text.
MOST_SENTENCES = 5_000  # Every pair is compared, so a longer body is thinned evenly.
_TELLING_LETTERS = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str  # Of the top-level section that it is in.


def body_of(paper: Paper) -> list[Sentence]:
    """List the body's distinct sentences in order, without the abstract even if it was read as body text."""
    found: dict[str, Sentence] = {}
    for sentence in _sentences(paper):
        found.setdefault(sentence.text, sentence)
    body = [each for each in found.values() if FEWEST_WORDS <= len(each.text.split()) <= MOST_WORDS]
    if not body:  # So that even the oddest paper gets a summary, if only its title.
        starts = (" ".join(text.split()[:MOST_WORDS]) for text in found or [paper.title])
        body = [Sentence(text, "") for text in starts if text]
    return body[:: ceil(len(body) / MOST_SENTENCES) or 1]


def _sentences(paper: Paper) -> Iterator[Sentence]:
    top, abstract = "", _letters(paper.abstract)
    for section in paper.sections:
        top = top if section.depth > 1 else section.heading
        if _letters(section.heading) != "abstract":
            for text in section.sentences if section.heading else _without(abstract, section):
                if words := text.split():
                    yield Sentence(" ".join(words), top)


def _without(abstract: str, section: Section) -> list[str]:
    """Drop a copy of the abstract from the body. Authors' own repeats of a little of it stay."""
    copied = {text for text in section.sentences if _is_from(abstract, _letters(text))}
    holds_it = abstract and sum(len(_letters(text)) for text in copied) > len(abstract) / 2
    return [text for text in section.sentences if not (holds_it and text in copied)]


def _is_from(abstract: str, letters: str) -> bool:
    """Tell whether either end of a sentence is in the abstract. A heading may be glued to the other end."""
    enough = min(_TELLING_LETTERS, len(letters) * 3 // 4)
    return letters[:enough] in abstract or letters[-enough:] in abstract


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))
