"""Cutting a SciDuet paper's sentences into sections.

SciDuet split each paper into sentences with the headings left in, so a heading is part of a sentence.
"""

import re
from dataclasses import dataclass

from readers.documents import Section

# Up to this many words before a heading are a parent heading, a footnote mark or an equation's number.
STRAY_WORDS = 6


@dataclass(frozen=True)
class Heading:
    number: str
    text: str
    start: int  # The index of the section's first sentence.


def split_sections(sentences: list[str], headings: list[Heading]) -> tuple[Section, ...]:
    """Give each sentence to the last heading that starts at or before it, and take the headings out."""
    remaining = list(sentences)
    bodies: list[list[str]] = [[]]
    done = 0
    for heading in headings:
        bodies[-1] += remaining[done : heading.start]
        done = heading.start
        before, remaining[done] = _cut(remaining[done], heading.text)
        if len(before.split()) > STRAY_WORDS:
            bodies[-1].append(before)
        bodies.append([])
    bodies[-1] += remaining[done:]
    sections = (
        Section(heading.number, heading.text, tuple(filter(None, body)))
        for heading, body in zip([Heading("", "", 0), *headings], bodies, strict=True)
    )
    return tuple(section for section in sections if section.heading or section.sentences)


def _cut(sentence: str, heading: str) -> tuple[str, str]:
    """The text before and after the heading. Without the heading, all of it comes after."""
    match = re.search(rf"(?<!\S){re.escape(heading)}(?!\S)", sentence)
    if not heading or not match:
        return "", sentence
    return sentence[: match.start()].strip(), sentence[match.end() :].strip()
