"""Cutting a paper into the passages that retrieval ranks."""

from dataclasses import dataclass

from d2s_eval.readers.documents import Paper
from d2s_eval.readers.sentences import split_sentences


@dataclass(frozen=True)
class Passage:
    heading: str  # Empty for a caption, and for text under no heading.
    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def cut_passages(paper: Paper, size: int) -> list[Passage]:
    """Return the abstract, each section in runs of up to `size` sentences, and each caption.

    A paper with none of these has its title as its one passage.
    """
    passages = [Passage("Abstract", tuple(split_sentences(paper.abstract)))]
    passages += [
        Passage(section.heading, section.sentences[start : start + size])
        for section in paper.sections
        for start in range(0, len(section.sentences), size)
    ]
    passages += [Passage("", tuple(split_sentences(figure.caption))) for figure in paper.figures]
    return [passage for passage in passages if passage.text.strip()] or [Passage("", (paper.title,))]
