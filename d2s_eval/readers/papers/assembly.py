"""Turning a draft into a paper: mending words, cutting sentences, nesting sections and dropping back matter."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from d2s_eval.readers.documents import Figure, Paper, Section
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.captions import is_table
from d2s_eval.readers.papers.drafts import Draft, Part
from d2s_eval.readers.papers.numbering import (
    ABSTRACT,
    APPENDIX,
    ASIDES,
    REFERENCES,
    Heading,
    is_named,
    place_headings,
)
from d2s_eval.readers.papers.spelling import Speller
from d2s_eval.readers.prose import sentences_of

MAX_SECTIONS = 2_000

Body = list[tuple[Heading, Part]]


@dataclass(frozen=True)
class ReadPaper:
    paper: Paper
    images: dict[str, bytes]  # A PNG for each figure that could be cropped, by its name.
    pages: int | None  # Only a PDF has pages.
    outline: tuple[Heading, ...] = ()  # One for each of the paper's sections.

    def summary(self) -> dict[str, Any]:
        """Describe what was read, as JSON."""
        body = [heading for heading in self.outline if heading.text and not heading.appendix]
        tables = sum(map(is_table, self.paper.figures))
        return {
            "title": self.paper.title,
            "pages": self.pages,
            "abstract": self.paper.abstract,
            "headings": [{"number": each.number, "text": each.text} for each in body if each.number],
            "unnumbered_headings": [each.text for each in body if not each.number],
            "appendix_headings": [
                {"number": each.number, "text": each.text}
                for each in self.outline
                if each.appendix and each.text
            ],
            "figures": len(self.paper.figures) - tables,
            "tables": tables,
            "captions": [figure.caption for figure in self.paper.figures],
            "sentences": sum(len(section.sentences) for section in self.paper.sections),
        }


def assemble(path: Path, draft: Draft) -> ReadPaper:
    if len(draft.parts) > MAX_SECTIONS:
        raise InputError(path.name, f"has more than the limit of {MAX_SECTIONS:,} sections")
    texts = [draft.title, draft.abstract, *(text for part in draft.parts for text in part.paragraphs)]
    mend = Speller("\n\n".join(texts)).mend
    parts = [Part(mend(part.heading), list(map(mend, part.paragraphs)), part.rank) for part in draft.parts]
    placed = list(zip(place_headings(parts), parts, strict=True))
    abstract, body = _take_abstract(mend(draft.abstract), placed)
    body = _without_asides(body)
    sections = tuple(
        Section(
            heading.path,
            heading.text,
            tuple(sentence for text in part.paragraphs for sentence in sentences_of(text)),
            heading.level,
        )
        for heading, part in body
    )
    if not any(section.sentences for section in sections):
        raise InputError(path.name, "has no body text")
    figures: dict[str, Figure] = {}
    for figure in draft.figures:
        figures.setdefault(figure.name, replace(figure, caption=mend(figure.caption)))
    paper = Paper(path.stem, mend(draft.title) or path.stem, abstract, sections, tuple(figures.values()))
    return ReadPaper(paper, draft.images, draft.pages, tuple(heading for heading, _ in body))


def _take_abstract(abstract: str, body: Body) -> tuple[str, Body]:
    """Split off an abstract among the first parts, with its subsections. The byline before it is dropped."""
    start = next((i for i, (heading, _) in enumerate(body[:4]) if ABSTRACT.fullmatch(heading.text)), None)
    if start is None or any(heading.number for heading, _ in body[: start + 1]):
        return abstract, body
    end = start + 1
    while end < len(body) and body[end][0].level > body[start][0].level and not body[end][0].number:
        end += 1
    if end == len(body):  # The abstract's heading was merely the most prominent.
        end = start + 1
    return abstract or " ".join(text for _, part in body[start:end] for text in part.paragraphs), body[end:]


def _without_asides(body: Body) -> Body:
    kept = []
    aside: Heading | None = None
    for heading, part in body:
        if aside and heading.level > aside.level and not (heading.number or APPENDIX.match(part.heading)):
            continue
        is_aside = is_named(REFERENCES, heading.text) or (
            not heading.number and is_named(ASIDES, heading.text)
        )
        aside = heading if is_aside else None
        if not aside and (heading.text or any(part.paragraphs)):
            paragraphs = [text for text in part.paragraphs if not _is_run_in_aside(text)]
            kept.append((heading, replace(part, paragraphs=paragraphs)))
    return kept


def _is_run_in_aside(paragraph: str) -> bool:
    label = ASIDES.match(paragraph[:60].partition(".")[0].partition(":")[0])
    return label is not None and paragraph[label.end() :].startswith((".", ":"))
