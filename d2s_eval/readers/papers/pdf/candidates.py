"""Finding the lines whose type suggests a heading, and describing that type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from d2s_eval.readers.papers.numbering import split_number
from d2s_eval.readers.papers.pdf.captions import CONTENTS_ENTRY
from d2s_eval.readers.papers.pdf.geometry import Line
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.lines import without_marks

MAX_LINES, MAX_WORDS = 3, 25
STATEMENT = re.compile(
    r"(?i:theorem|lemma|definition|proposition|corollary|example|remark|proof|step|case|algorithm|table|fig\w*)\b"
    r"\.? *([A-Z]?\.?\d|[.:(]|$)|.*[=·]"
)
NOT_A_HEADING = re.compile(r"^(?i:key ?words?): |\w@\w+\.|https?:|[,;]$")


class Look(NamedTuple):
    """The typography of a heading. A more prominent one sorts later."""

    size: float
    capitals: bool
    centred: bool
    bold: bool
    upright: bool
    font: str


@dataclass(frozen=True, eq=False)
class Candidate:
    lines: list[Line]
    text: str
    look: Look
    rest: str  # The start of the paragraph, where the heading runs into it.
    leads_text: bool  # Running text comes next, perhaps after a subheading.

    @property
    def number(self) -> str:
        return split_number(self.text)[0]


def plain(text: str) -> str:
    """Reduce a heading to its letters, so that it can be compared with a bookmark."""
    return re.sub(r"[\W\d_]+", "", split_number(text.strip())[1]).casefold()


def find_candidates(
    lines: list[Line], prose: set[Line], layout: Layout, bookmarks: set[str]
) -> Iterator[Candidate]:
    lines = [line for line in lines if re.search(r"\w\w", line.text)]
    end = 0
    for index, line in enumerate(lines):
        lead = _lead(line)
        if index < end or not (_stands_out(lead, layout) or _is_plain_heading(line, layout, bookmarks)):
            continue
        group, rest = _extent(lines[index : index + MAX_LINES + 1], layout)
        text = "\n".join(map(without_marks, group)).removesuffix(rest).strip()
        crowded = index > end and _is_crowded(line, lines[index - 1], layout)
        if len(group) > MAX_LINES or crowded or not _reads_as_heading(text, line):
            continue
        end = index + len(group)
        after = lines[end : end + 4]
        column, centred = layout.column(line), any(map(layout.is_centred, group))
        # A paragraph's bold or italic opening can happen to end where its line does.
        fills = group[-1].box.right > column.right - line.size and group[-1].has_size(layout.body.size)
        runs_on = (
            not after or after[0].text[0].islower() or (fills and after[0].follows(group[-1], layout.leading))
        )
        near = (each for step, each in enumerate(after, 1) if _is_near(group[-1], each, step, layout))
        placed = centred or line.box.left < column.left + 4 * line.size
        leads_text = bool(rest) or (placed and not runs_on and any(each in prose for each in near))
        style = lead.style
        look = Look(
            round(style.size * 2) / 2, lead.is_capitals, centred, style.bold, not style.italic, style.font
        )
        yield Candidate(group, text, look, rest, leads_text)


def _is_near(heading: Line, line: Line, step: int, layout: Layout) -> bool:
    """Tell whether a line is too close under a heading for a caption to lie between them.

    A word processor may leave a heading at the foot of a page, with its text on the next.
    """
    drop = line.baseline - heading.baseline
    if line.page > heading.page or drop < 0:
        return heading.box.left < layout.column(heading).left + heading.size
    return drop < (step * layout.leading + 1.6 + (step > 1)) * max(heading.size, line.size)


def _is_plain_heading(line: Line, layout: Layout, bookmarks: set[str]) -> bool:
    """Recognise a heading in body type, as some journals set their lowest ones and APA sets "References"."""
    if line.text == "References":
        return layout.is_centred(line)
    number, title = split_number(line.text)
    return bool(number) and (plain(line.text) in bookmarks or (number.count(".") > 1 and title[0].isupper()))


def _is_crowded(line: Line, before: Line, layout: Layout) -> bool:
    """Tell whether a line is too close to the text above to be a heading.

    With no space above it, a heading must follow a finished sentence, and be bold or numbered.
    """
    if not line.follows(before, layout.leading):
        return False
    style = _lead(line).style
    finished = without_marks(before).endswith((".", "?", ":", "]", ")"))
    return before.style == style or not (finished and (style.bold or split_number(line.text)[0]))


def _reads_as_heading(text: str, line: Line) -> bool:
    number, title = split_number(text)
    return bool(
        len(text.split()) <= MAX_WORDS
        and re.search(r"[^\W\d_]{2}", title)
        and (number or (line.words and not line.style.monospaced and not STATEMENT.match(text)))
        and not NOT_A_HEADING.search(text)
        and not CONTENTS_ENTRY.search(text)
        and line.gaps <= bool(number)
    )


def _lead(line: Line) -> Line:
    """Return the part of a line, after any number, that is in the font it starts in."""
    number = len(line.text[: len(line.text) - len(split_number(line.text)[1])].replace(" ", ""))
    return Line(line.page, line.glyphs[number:] or line.glyphs).parted()[0]


def _stands_out(line: Line, layout: Layout) -> bool:
    style, body = line.style, layout.body
    differs = style.font != body.font or style.bold > body.bold or style.size > 1.06 * body.size
    return (differs or line.is_capitals) and style.size > 0.78 * body.size


def _extent(lines: list[Line], layout: Layout) -> tuple[list[Line], str]:
    """Return the lines of a heading that starts here, and any paragraph text that shares its last line."""
    group: list[Line] = []
    opening = _lead(lines[0])
    if not _stands_out(opening, layout):
        return lines[:1], ""
    for line in lines:
        lead = _lead(line) if group else opening
        if group:
            same = lead.style.font == opening.style.font and (lead.is_capitals >= opening.is_capitals)
            near = line.follows(group[-1], max(layout.leading, 1.4)) or (
                opening.is_capitals and line.follows(group[-1], 1.9) and line.is_capitals
            )
            width = group[-1].box.width
            wraps = min(2 * width, width + line.box.width) > 0.7 * layout.column(group[-1]).width
            if not (same and near and wraps) or split_number(line.text)[0][-1:].isdigit():
                break
        group.append(line)
        tail = line.glyphs[line.glyphs.index(lead.glyphs[-1]) + 1 :] if lead.glyphs else ()
        if sum(glyph.style.font == layout.body.font and glyph.text[-1].isalpha() for glyph in tail) > 1:
            return group, without_marks(Line(line.page, tail))
    return group, ""
