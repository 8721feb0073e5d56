"""Gathering the running text under each heading, without footnotes, formulas or code."""

import re

from d2s_eval.readers.papers.drafts import Part
from d2s_eval.readers.papers.pdf.candidates import Candidate
from d2s_eval.readers.papers.pdf.front import AFTER_ABSTRACT
from d2s_eval.readers.papers.pdf.geometry import Line, Style
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.lines import without_marks

BULLET = re.compile(r"[•◦▪■●∙‣\uf0b7\uf0a7]\s*|[–∗] ")
LABEL_SPACE = 0.25  # In ems, beyond the usual space.
ENDED = re.compile(r"[.?!:][”’\")]?$")


def gather_parts(
    lines: list[Line], headings: list[Candidate], prose: set[Line], layout: Layout
) -> list[Part]:
    starts = {heading.lines[0]: heading for heading in headings}
    inside = {line for heading in headings for line in heading.lines}
    # Of two looks that differ only in their font, the first to be used is the higher.
    used = dict.fromkeys(starts[line].look for line in lines if line in starts)
    looks = sorted(used, key=lambda look: look[:-1], reverse=True)
    sections: list[tuple[Candidate | None, list[Line]]] = [(None, [])]
    for line in lines:
        if line in starts:
            sections.append((starts[line], []))
        elif line not in inside:
            sections[-1][1].append(line)
    return [
        Part(
            heading.text,
            _paragraphs(heading.rest, _text(under, prose, layout), layout),
            looks.index(heading.look) + 1,
        )
        if heading
        else Part("", _paragraphs("", _opening(under, prose), layout))
        for heading, under in sections
    ]


def _opening(lines: list[Line], prose: set[Line]) -> list[Line]:
    """Keep the text before the first heading if it is long enough to be an introduction, not keywords or notices."""
    text = [line for line in lines if line in prose]
    return text if len(text) > 8 and not AFTER_ABSTRACT.match(text[0].text) else []


def _text(lines: list[Line], prose: set[Line], layout: Layout) -> list[Line]:
    """Keep the lines in body type, or in the smaller type that a whole section such as the methods may have."""
    sizes = [layout.body.size]
    if lines and lines[0].words > 3 and 5 * sum(line in prose for line in lines) < len(lines):
        sizes.append(lines[0].size)
    text = [line for line in lines if any(map(line.has_size, sizes))]
    text = [line for line in text if line in prose or _is_words(line, layout)]
    return text[: _unheaded_references(text)]


def _is_words(line: Line, layout: Layout) -> bool:
    if line.gaps > 1 or line.style.monospaced > layout.body.monospaced:
        return False
    letters = sum(map(len, re.findall(r"[^\W\d_]{3,}", line.text)))
    indented = line.box.left > layout.column(line).left + 2.5 * line.size
    formula = indented and re.search(r"[=≤≥∈∑←→]", line.text) and line.words < 5
    return letters > (0.5 if indented else 0.3) * len(line.text) and not formula


def _unheaded_references(lines: list[Line]) -> int | None:
    """Find where a list of references starts with no heading, as in physics journals."""
    starts = [
        (index, match[1])
        for index, line in enumerate(lines)
        if (match := re.match(r"\[(\d+)\] +[A-Z]", line.text))
    ]
    for position, (index, _) in enumerate(starts):
        if [number for _, number in starts[position : position + 3]] == ["1", "2", "3"]:
            return index
    return None


def _paragraphs(start: str, lines: list[Line], layout: Layout) -> list[str]:
    paragraphs = [[start]] if start else []
    for last, line in zip([None, *lines], lines, strict=False):
        text = without_marks(line)
        if bullet := BULLET.match(text):
            paragraphs.append([text[bullet.end() :]])
            continue
        opens = not paragraphs or (last is not None and _breaks(last, line, layout))
        label, rest = _split_label(line, layout)
        if label and (opens or (last and ENDED.search(without_marks(last)))):
            paragraphs += [[label], [rest]]
        elif opens:
            paragraphs.append([text])
        elif label and last and _is_all_in(line.glyphs[0].style, last):  # The label began on the line before.
            paragraphs[-1].append(label)
            paragraphs.append([rest])
        else:
            paragraphs[-1].append(text)
    return ["\n".join(paragraph) for paragraph in paragraphs]


def _split_label(line: Line, layout: Layout) -> tuple[str, str]:
    """Split a line into its run-in heading, ended with a full stop, and the text after it."""
    head, tail = line.parted()
    if not (head.words and tail.glyphs) or head.style.font == layout.body.font or head.style.monospaced:
        return "", ""
    is_apart = tail.box.left - head.box.right > (line.usual_space + LABEL_SPACE) * line.size
    is_label = (is_apart and not tail.text[0].islower()) or (head.style.bold and tail.text[:2].istitle())
    if head.text.endswith(":") or not is_label:
        return "", ""
    label = without_marks(head)
    return label if ENDED.search(label) else f"{label}.", without_marks(tail)


def _is_all_in(style: Style, line: Line) -> bool:
    return set(line.styles) == {style}


def _breaks(last: Line, line: Line, layout: Layout) -> bool:
    short = last.box.right < layout.column(last).right - 2 * last.size
    spaced = last.page == line.page and line.baseline - last.baseline > layout.leading * line.size
    if ENDED.search(without_marks(last)):
        return (short or spaced) and not line.text[0].islower()
    return short and spaced and line.text[0].isupper()
