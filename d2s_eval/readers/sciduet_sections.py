"""Cutting a SciDuet paper's sentences into sections.

SciDuet split each paper into sentences with the headings left in. A heading is therefore part of a
sentence, now and then of two, and the index that SciDuet gives for it can be a sentence or two off.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from d2s_eval.readers.documents import Section

END = "\0"  # Ends each sentence in the joined text. No sentence holds one.
SENTENCES_EARLY, SENTENCES_LATE = 1, 2
# An unfinished phrase this short before a heading is a parent heading, a footnote mark or a cut-off line.
STRAY_WORDS = 6


@dataclass(frozen=True)
class Heading:
    number: str
    text: str
    start: int  # The index of the section's first sentence.
    level: int = 0  # Only our own exports have it.


def split_sections(sentences: list[str], headings: list[Heading]) -> tuple[Section, ...]:
    """Cut the text at each heading, so that every sentence lands in exactly one section."""
    text = "".join(sentence + END for sentence in sentences)
    offsets = [0, *accumulate(len(sentence + END) for sentence in sentences)]
    bodies = []
    done = 0
    for heading in headings:
        start, end = _locate(heading, text, offsets, done)
        *body, unfinished = text[done:start].split(END)
        if len(unfinished.split()) > STRAY_WORDS or unfinished.rstrip().endswith((".", "?", "!")):
            body.append(unfinished)
        bodies.append(body)
        done = end
    bodies.append(text[done:].split(END))
    sections = (
        Section(heading.number, heading.text, tuple(filter(None, map(str.strip, body))), heading.level)
        for heading, body in zip([Heading("", "", 0), *headings], bodies, strict=True)
    )
    return tuple(section for section in sections if section.heading or section.sentences)


def _locate(heading: Heading, text: str, offsets: list[int], done: int) -> tuple[int, int]:
    """Find the heading's span in the text or, if it is missing, an empty span at its sentence's start."""
    first = offsets[max(heading.start - SENTENCES_EARLY, 0)]
    last = offsets[min(heading.start + SENTENCES_LATE + 1, len(offsets) - 1)]
    words = f"[ {END}]+".join(map(re.escape, heading.text.split()))
    # Before a lower-case word, the same words are part of a sentence: "BLEU is a metric".
    pattern = re.compile(f"(?<![^ {END}]){words}(?={END}| +[^ a-z,.;)])")

    def distance(match: re.Match[str]) -> tuple[int, bool]:
        late = bisect_right(offsets, match.end()) - 1 - heading.start
        return abs(late), late < 0

    matches = pattern.finditer(text, max(first, done), last) if words else ()
    if nearest := min(matches, key=distance, default=None):
        return nearest.span()
    start = max(offsets[heading.start], done)
    return start, start
