"""A paper as a list of sentences, each with its place in the section tree and its bullets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from d2s_eval.engine.deckwriter.bullets import bullets_of, bullets_of_caption
from d2s_eval.engine.deckwriter.fitness import FEWEST_WORDS, MOST_WORDS
from d2s_eval.engine.deckwriter.hyphens import Hyphens
from d2s_eval.engine.deckwriter.tidying import tidy
from d2s_eval.readers.documents import Paper
from d2s_eval.readers.sentences import split_sentences

Kind = Literal["abstract", "body", "caption"]

LONGEST_SENTENCE = 700  # In characters. A longer one is a table, or several run together.
_ABBREVIATION = re.compile(r"\b(?:al|cf|e\.g|i\.e|vs|Dr|Eq|Fig|Mr|Prof|St)\.$")


@dataclass(frozen=True)
class Source:
    sentence: str  # As the paper has it.
    kind: Kind
    section: int
    heading: str
    top_heading: str  # Of the top-level section that it is in.
    place: int  # Its index in its section.
    text: str = ""  # The sentence after `tidy`.
    bullets: tuple[str, ...] = ()


def sources_of(paper: Paper) -> list[Source]:
    """List a paper's sentences with their bullets. At least one sentence has a bullet."""
    found = [
        Source(sentence, kind, section, heading, top, place)
        for section, (kind, heading, top, sentences) in enumerate(_sections(paper))
        for place, sentence in enumerate(sentences)
    ]
    sentences = [source.sentence for source in found]
    hyphens = Hyphens(" ".join(sentences))
    sources = [
        _trimmed(source, before, hyphens) for source, before in zip(found, ["", *sentences], strict=False)
    ]
    if any(source.bullets for source in sources):
        return [source for source in sources if len(source.text.split()) >= FEWEST_WORDS]
    # The rules of English find nothing in this paper, so it gives its sentences as they are, or its title.
    short = [source for source in found if 0 < len(source.sentence.split()) <= 2 * MOST_WORDS]
    return list(map(_untrimmed, short or [Source(paper.title, "abstract", 0, "", "", 0)]))


def _sections(paper: Paper) -> Iterator[tuple[Kind, str, str, Sequence[str]]]:
    yield "abstract", "Abstract", "Abstract", split_sentences(paper.abstract)
    top = ""
    for section in paper.sections:
        top = top if section.depth > 1 else section.heading
        yield "body", section.heading, top, section.sentences
    for figure in paper.figures:
        yield "caption", "", "", [figure.caption]


def _trimmed(source: Source, before: str, hyphens: Hyphens) -> Source:
    start = hyphens.mend(source.sentence[:LONGEST_SENTENCE])
    if source.kind == "caption":
        return replace(source, text=tidy(start), bullets=tuple(bullets_of_caption(start)))
    is_whole = len(source.sentence) <= LONGEST_SENTENCE and not _ABBREVIATION.search(before[-6:])
    return replace(source, text=tidy(start), bullets=tuple(bullets_of(start) if is_whole else ()))


def _untrimmed(source: Source) -> Source:
    text = " ".join(source.sentence.split())
    return replace(source, text=text, bullets=(text,))
