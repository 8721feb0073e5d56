"""A paper's body type and columns, its reading order, and which lines are running text."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from d2s_eval.readers.papers.numbering import REFERENCES, is_named
from d2s_eval.readers.papers.pdf.geometry import Box, Line, PaperPage, Style, around

SLACK = 2.5  # Points by which an edge may be off.


@dataclass(frozen=True)
class Layout:
    body: Style
    leading: float  # In ems: the most that lies between two baselines of one paragraph.
    columns: list[list[Box]]  # For each page, from left to right.

    def columns_under(self, line: Line) -> list[Box]:
        """List the columns that a line reaches into, or else the nearest one."""
        columns = self.columns[line.page]
        under = [column for column in columns if column.shared_width(line.box) > 2 * SLACK]
        if (
            len(under) == 2
            and abs(line.box.left - under[0].left) < SLACK
            and line.box.right < under[1].left + 20
        ):
            return under[:1]  # An overfull line.
        return under or [max(columns, key=line.box.shared_width)]

    def column(self, line: Line) -> Box:
        return around(self.columns_under(line))

    def is_centred(self, line: Line) -> bool:
        column = self.column(line)
        indent = line.box.left - column.left
        return indent > SLACK and abs(line.box.middle - column.middle) < min(2 * SLACK, indent / 4)

    def in_order(self, lines: list[Line]) -> list[Line]:
        """Sort one page's lines into reading order: column by column, between the lines that span columns."""
        keys = {}
        band = 0
        for line in sorted(lines, key=lambda line: line.baseline):
            under = self.columns_under(line)
            # What a figure hides or a formula spills can cross the gutter, but not between two rows of text.
            spans = len(under) > 1 and line.words > 0 and not any(_overprints(line, other) for other in lines)
            keys[line] = band + spans, under[0].left, round(line.baseline / SLACK), line.box.left
            band += 2 * spans
        return sorted(lines, key=keys.__getitem__)

    def cells(self, page: PaperPage) -> set[Line]:
        """Find the lines that share their row of a column with another far away, as a table's cells do."""
        rows = pairwise(self.in_order(page.lines))
        return {
            line
            for left, right in rows
            if abs(left.baseline - right.baseline) < 1 and right.box.left > left.box.right + left.size
            if left.has_size(right.size) and self.column(left) == self.column(right)
            if left.style == right.style or re.fullmatch(r"[\d.,%±−-]+", right.text)
            for line in (left, right)
        }

    def prose(self, page: PaperPage) -> set[Line]:
        """Find the lines of body type that fill a column from its edge, and the rest of their paragraphs."""
        short_cells = {cell for cell in self.cells(page) if cell.words < 3}
        lines = [
            line
            for line in self.in_order(page.lines)
            if line.has_size(self.body.size) and line.style.monospaced <= self.body.monospaced
            if line.gaps < 2 and line not in short_cells
        ]
        found = {line for line in lines if self._fills_column(line) or self._ends_paragraph(line)}
        for index, line in enumerate(lines):
            if any(
                above in found and self._adjoin(above, line) for above in lines[max(index - 3, 0) : index]
            ):
                found.add(line)
        for index, line in reversed(list(enumerate(lines))):
            if any(below in found and self._adjoin(line, below) for below in lines[index + 1 : index + 4]):
                found.add(line)
        return found

    def _adjoin(self, above: Line, below: Line) -> bool:
        aligned = abs(above.box.left - below.box.left) < 4 * below.size
        return aligned and below.follows(above, self.leading)

    def _ends_paragraph(self, line: Line) -> bool:
        """Recognise a paragraph's last line, which may stand alone under a figure."""
        flush = line.box.left < self.column(line).left + 2.6 * line.size and set(line.styles) == {self.body}
        return (
            flush
            and line.text[0].islower()
            and not line.gaps
            and bool(re.search(r"[\w)\]][.:]\d*$", line.text))
        )

    def _fills_column(self, line: Line) -> bool:
        column = self.column(line)
        flush = min(abs(line.box.left - column.left), abs(line.box.right - column.right)) < SLACK
        in_body_font = any(style.font == self.body.font for style in line.styles) or line.style.italic
        return (
            flush
            and in_body_font
            and line.words >= 4
            and line.is_evenly_spaced
            and line.box.width > 0.7 * column.width
        )


def find_layout(pages: list[PaperPage]) -> Layout:
    lines = [line for page in pages for line in page.lines]
    long = [line for line in lines if line.words >= 4 and not line.gaps] or lines
    # A short paper's references can outweigh its text.
    end = next((line.page for line in lines if line.page and is_named(REFERENCES, line.text)), len(pages))
    letters: Counter[Style] = Counter()
    for line in [line for line in long if line.page < end] or long:
        letters.update(line.styles)
    body = letters.most_common(1)[0][0]
    text = [line for line in long if line.has_size(body.size)] or long
    steps = [below.baseline - above.baseline for above, below in pairwise(text) if below.follows(above, 3)]
    # Facing pages may have different margins.
    sides = [_columns([line for line in text if line.page % 2 == side]) or _columns(text) for side in (0, 1)]
    by_page: list[list[Line]] = [[] for _ in pages]
    for line in text:
        by_page[line.page].append(line)
    columns = [
        _page_columns(page, by_page[page.index], sides[page.index % 2], pages[0].turn) for page in pages
    ]
    return Layout(body, median(steps or [1.2 * body.size]) / body.size + 0.15, columns)


def _columns(lines: list[Line]) -> list[Box]:
    """Find the columns, from the commonest left edges that leave room for each other."""
    columns: list[Box] = []
    for left, count in Counter(round(line.box.left) for line in lines).most_common(12):
        rights = sorted(line.box.right for line in lines if abs(line.box.left - left) < 1)
        # The right edge that most lines end near: ragged ones stop short, and a wide caption overshoots.
        usual = rights[len(rights) // 2]
        right = [each for each in rights if each < usual + 0.15 * (usual - left)] or rights
        column = Box(left, 0, right[len(right) * 9 // 10], 0)
        if count >= max(3, len(lines) / 25) and all(column.shared_width(other) < 0 for other in columns):
            columns.append(column)
    return sorted(columns)


def _page_columns(page: PaperPage, text: list[Line], usual: list[Box], usual_turn: int) -> list[Box]:
    """Find one page's columns. An appendix may have others than the paper, and a sideways table has none."""
    fitting = sum(
        any(column.left - 9 < line.box.left and line.box.right < column.right + 9 for column in usual)
        for line in text
    )
    if page.turn == usual_turn and usual and (3 * fitting >= len(text) or len(text) < 8):
        return usual
    return (_columns(text) if page.turn == usual_turn else []) or [page.area]


def _overprints(line: Line, other: Line) -> bool:
    shared = min(other.box.shared_height(line.box), other.box.shared_width(line.box))
    return shared > 2 and other is not line and other.words >= min(line.words, 3)
