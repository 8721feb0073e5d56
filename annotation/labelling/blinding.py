"""All that an annotator's page is given: no source, no other label, and no guess of the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from annotation.labelling.models import Line
from d2s_eval.engine.words import Span, paper_sentences, shared_spans
from d2s_eval.languages import gettext
from d2s_eval.readers.documents import Paper

Marked = list[tuple[str, bool]]  # A text in pieces, each either a shared word or not.
Numbered = list[tuple[int, str]]  # Sentences, each with its index in the paper.


@dataclass(frozen=True)
class BlindLine:
    title: str
    before: list[str]  # The other lines of its slide.
    text: Marked
    after: list[str]
    evidence: list[tuple[int, Marked]]  # Each sentence with its index in the paper.


@dataclass(frozen=True)
class Batch:
    paper: str
    sections: list[tuple[str, Numbered]]
    lines: list[BlindLine]

    @property
    def sentence_count(self) -> int:
        return sum(len(sentences) for _, sentences in self.sections)


def blind(lines: Sequence[Line], paper: Paper) -> Batch:
    sentences = paper_sentences(paper)
    return Batch(
        paper.title, list(_sections(paper, sentences)), [_blind_line(line, sentences) for line in lines]
    )


def _blind_line(line: Line, sentences: Sequence[str]) -> BlindLine:
    shared = {number: shared_spans(line.text, sentences[number]) for number in line.evidence or ()}
    index = line.slide.index(line.text)
    return BlindLine(
        title=line.item.title,
        before=line.slide[:index],
        text=_marked(line.text, sorted({span for in_line, _ in shared.values() for span in in_line})),
        after=line.slide[index + 1 :],
        evidence=[(number, _marked(sentences[number], spans)) for number, (_, spans) in shared.items()],
    )


def _marked(text: str, spans: Sequence[Span]) -> Marked:
    cuts = [0, *(edge for span in spans for edge in span), len(text)]
    return [(text[cuts[n] : cuts[n + 1]], n % 2 == 1) for n in range(len(cuts) - 1)]


def _sections(paper: Paper, sentences: Sequence[str]) -> Iterator[tuple[str, Numbered]]:
    sizes = [(f"{each.number} {each.heading}".strip(), len(each.sentences)) for each in paper.sections]
    sizes.append((gettext("Captions"), len(paper.figures)))
    numbered = enumerate(sentences)
    for heading, size in [(gettext("Abstract"), len(sentences) - sum(size for _, size in sizes)), *sizes]:
        if size:
            yield heading, list(islice(numbered, size))
