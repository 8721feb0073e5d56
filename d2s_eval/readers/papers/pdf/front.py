"""Finding the title, the abstract and the start of the body."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from d2s_eval.readers.papers.numbering import MAIN, is_named
from d2s_eval.readers.papers.pdf.candidates import Candidate
from d2s_eval.readers.papers.pdf.geometry import Line, PaperPage
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.lines import without_marks

ABSTRACT_LABEL = re.compile(
    r"(?:A ?(?i:b ?s ?t ?r ?a ?c ?t)|a b s t r a c t|abstract$|S(?i:ummary)(?=$|[.:]))[\s.:—–|-]*(?![a-z])"
)
AFTER_ABSTRACT = re.compile(
    r"(?i:(additional )?key ?words?( and phrases)?|index terms|ccs concepts|acm reference format|pacs|jel\b|"
    r"(\d{4} )?(msc|ams|mathematics subject)\b|citation:|doi:)|Copyright\b|Received\b|©|c ?[©⃝]"
)
JOURNAL = re.compile(r"(?i)(the |international )?(journal|proceedings|transactions) (of|on)\b|arxiv:")
ADDRESS = re.compile(r"@|Universit|Institut|Department|Laborator|College|School of|https?://")
FRONT_PAGES = 3


@dataclass(frozen=True)
class Front:
    abstract: str
    body: list[Line]  # The lines after the abstract.


def find_title(page: PaperPage, stated: str) -> list[Line]:
    """Find the largest text high on the page. The title in the file's properties only chooses between blocks."""
    blocks: list[list[Line]] = []
    for line in sorted(page.lines, key=lambda line: line.baseline):
        if re.search(r"[^\W\d_]{2}", line.text) and line.baseline < 0.65 * page.area.bottom:
            block = next((each for each in blocks if _runs_on(each[-1], line)), None)
            blocks.append([line]) if block is None else block.append(line)
    texts = [(" ".join(line.text for line in block), block) for block in blocks]
    for text, block in sorted(texts, key=lambda pair: -pair[1][0].size):
        if len(stated.split()) > 2 and fuzz.ratio(text.casefold(), stated.casefold()) > 90:
            return block
    texts = [(text, block) for text, block in texts if " " in text and not JOURNAL.match(text)] or texts
    largest = max((block[0].size for _, block in texts), default=0)
    # A journal's name can be a little larger than the title, but is shorter.
    large = [(text, block) for text, block in texts if block[0].size > 0.93 * largest and len(block) < 7]
    return next((block for text, block in large if len(text.split()) > 3), large[0][1] if large else [])


def addresses(page: PaperPage) -> set[Line]:
    """Find the authors' addresses, so that a figure under them does not take them in."""
    return {line for line in page.lines if ADDRESS.search(line.text)}


def _runs_on(above: Line, line: Line) -> bool:
    return line.follows(above, 2.4 if line.style.bold else 1.9) and line.style.bold == above.style.bold


def find_front(
    lines: list[Line], title: list[Line], headings: list[Candidate], prose: set[Line], layout: Layout
) -> Front:
    """Separate the abstract from the body. `lines` are in reading order."""
    lines = [line for line in lines if not (title and _is_above(line, title[-1], 1))]
    early = [line for line in lines if line.page < FRONT_PAGES]
    label = next((line for line in early if ABSTRACT_LABEL.match(line.text)), None)
    opening = next((each.lines[0] for each in headings if each.number or is_named(MAIN, each.text)), None)
    if label and opening in lines and label.text[0] == "S" and lines.index(opening) < lines.index(label):
        label = None  # A summary after the introduction is a section.
    first = label or _first_paragraph(early[: early.index(opening)] if opening in early else early, layout)
    if first is None:
        return Front("", lines[lines.index(opening) :] if opening in early else lines)
    # The next column may start with more of the byline.
    text_lines = prose | {each.lines[0] for each in headings if each.number}
    following = [
        line for line in lines[lines.index(first) :] if line in text_lines or not _is_above(line, first, -1)
    ]
    taken = _abstract_lines(following, label is not None, headings, layout)
    text = "\n".join(map(without_marks, taken))
    body = following[following.index(taken[-1]) + 1 :]
    return Front(ABSTRACT_LABEL.sub("", text, count=1) if label else text, body)


def _is_above(line: Line, other: Line, margin: float) -> bool:
    return line.page == other.page and line.baseline < other.baseline + margin * other.size / 2


def _first_paragraph(lines: list[Line], layout: Layout) -> Line | None:
    """Find where an unlabelled abstract starts. Names and addresses have few words in lower case."""
    blocks: list[list[Line]] = []
    for line in lines:
        block = next((each for each in blocks[-4:] if line.follows(each[-1], max(layout.leading, 1.6))), [])
        if not block:
            blocks.append(block)
        block.append(line)
        words = " ".join(each.text for each in block).split()
        is_text = len(words) > 25 and sum(word.islower() for word in words) > 0.65 * len(words)
        if is_text and line.size > 0.7 * layout.body.size and not AFTER_ABSTRACT.match(block[0].text):
            return block[0]
    return None


def _abstract_lines(
    lines: list[Line], labelled: bool, headings: list[Candidate], layout: Layout
) -> list[Line]:
    """Take lines from the abstract's start up to a heading, the keywords, or a change to the body's type."""
    first = lines[0]
    starts = {each.lines[0]: each for each in headings}
    numbered = {line for line, heading in starts.items() if heading.number}
    start = layout.column(first).left if layout.is_centred(first) else first.box.left
    model = next((line for line in lines if line.words > 4 and line.box.right > start), first)
    # A sidebar or the keywords may stand to its left.
    edge = min(first.box.left, model.box.left - 1.5 * model.size)
    lines = [line for line in lines if line.page > first.page or line.box.right > edge or line in numbered]
    # A structured abstract has headings of its own, and the first comes at once.
    subheading = lines[1].style if lines.index(model) > 1 and is_named(MAIN, lines[1].text) else None
    taken = [first]
    for line in lines[1:]:
        if line.style == subheading and line not in numbered:
            continue
        if (line in starts and line.style != model.style) or AFTER_ABSTRACT.match(line.text):
            break
        if line.has_size(model.size):
            apart = not line.follows(taken[-1], layout.leading + 0.6)
            if line in numbered or (apart and not labelled) or (len(taken) > 2 and _is_lighter(line, model)):
                break
            taken.append(line)
        elif line.has_size(layout.body.size) and line.words > 4:
            break
    return taken


def _is_lighter(line: Line, model: Line) -> bool:
    return all(style.bold for style in model.styles) and not any(style.bold for style in line.styles)
