"""Finding each page's title, from the place and size that the deck's titles usually have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from d2s_eval.readers.decks.blocks import SENTENCE_ENDS, Block, usual_size

HEAD = 0.25  # A title begins within this share of the page's height.
MAX_WORDS = 25
DIVIDER_WORDS = 14
ABBREVIATION = re.compile(r"[A-Z](?: ?& ?[A-Z]|\d+|\*)")  # Such as Q&A or F1.


@dataclass(frozen=True)
class Heading:
    block: Block
    rows: tuple[Block, ...]
    is_divider: bool = False


@dataclass(frozen=True)
class Style:
    """The usual size and place of one deck's titles, and the usual size of its text."""

    title_size: float
    title_middle: float
    text_size: float


def find_style(pages: Sequence[Sequence[Block]]) -> Style:
    """Measure a deck's style. Each text counts once, however many overlays repeat it."""
    heads = [[row for row in rows if row.top < HEAD and row.words] for rows in pages[1:] or pages]
    largest = [max(rows, key=lambda row: (round(row.size, 3), -row.top)) for rows in heads if rows]
    titles = {row.text: row for row in largest}
    text_size = usual_size(
        {row.text: row for rows in pages for row in rows if row.text not in titles}.values()
    )
    if not titles:
        return Style(text_size, 0, text_size)
    return Style(
        median(row.size for row in titles.values()), median(row.middle for row in titles.values()), text_size
    )


def find_title(rows: Sequence[Block], style: Style, *, is_first: bool) -> Heading | None:
    headings = [each for each in _headings(rows) if _may_be_title(each.block, style)]
    if not headings:
        return None
    largest = max(headings, key=lambda each: (round(each.block.size, 3), -each.block.top))
    if is_first:
        return largest
    if fitting := [each for each in headings if _fits(each.block, style)]:
        return max(
            fitting,
            key=lambda each: (_is_in_place(each.block, style), round(each.block.size, 3), -each.block.top),
        )
    others = [row for row in rows if row not in largest.rows and row.words]
    if _divides(largest.block, others, style):
        return replace(largest, is_divider=True)
    return largest if _towers(largest.block, others, style) else None


def _headings(rows: Sequence[Block]) -> list[Heading]:
    """Join each stack of rows in one size into a possible heading."""
    headings: list[Heading] = []
    for row in sorted(rows, key=lambda row: row.top):
        for index, above in enumerate(headings[-8:], max(len(headings) - 8, 0)):
            if above.block.stands_on(row, leading=1.5) and not above.block.text.endswith(SENTENCE_ENDS):
                headings[index] = Heading(above.block.joined(row), (*above.rows, row))
                break
        else:
            headings.append(Heading(row, (row,)))
    return headings


def _may_be_title(block: Block, style: Style) -> bool:
    has_letters = block.words > 0 or bool(ABBREVIATION.fullmatch(block.text))
    is_entry = block.is_bulleted and block.size < 1.2 * style.text_size  # A title too may have an ornament.
    return has_letters and block.words <= MAX_WORDS and not is_entry


def _is_in_place(block: Block, style: Style) -> bool:
    return block.top - 0.025 < style.title_middle < block.bottom + 0.025


def _fits(block: Block, style: Style) -> bool:
    if block.top >= HEAD:
        return False
    # A long title is shrunk to fit its box.
    is_shrunk = _is_in_place(block, style) and block.size > max(
        1.1 * style.text_size, 0.55 * style.title_size
    )
    return block.size >= 0.88 * style.title_size or is_shrunk


def _divides(block: Block, others: Sequence[Block], style: Style) -> bool:
    """Recognise a section divider: a few large words, with at most a subtitle beside them."""
    least_size = 0.85 * style.title_size if others else 0.9 * style.text_size
    return (
        0 < block.words <= DIVIDER_WORDS
        and block.top < 0.75
        and block.size >= least_size
        and len(others) <= 3
        and all(row.size < 0.9 * block.size for row in others)
    )


def _towers(block: Block, others: Sequence[Block], style: Style) -> bool:
    """Recognise a title that the layout has put beside or below the text, by its size."""
    least_size = max(0.95 * style.title_size, 1.4 * max((row.size for row in others), default=0))
    return 0 < block.words <= DIVIDER_WORDS and block.size >= least_size
