"""Cleaning slides as in section 3 of the D2S paper: dropping equations, floating captions and repeated lines."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from d2s_eval.readers.decks.blocks import ENUMERATOR, Block, usual_size

CAPTION = re.compile(r"(?:fig(?:ure)?|tab(?:le)?)\.?\s*(?:\d+\s*)?[:.]\s|\([a-h]\)\s", re.IGNORECASE)
PAGE_NUMBER = re.compile(r"(?:(?:slide|page)\s*)?\d+(?:\s*(?:/|of|\|)\s*\d+)?", re.IGNORECASE)
PLAIN_WORD = re.compile(r"(?<![\w(])[(\[“\"']*[^\W\d_]{2,}[^\s=]*")
MARGIN = 0.1
SIDEBAR = 0.25
FINE_PRINT = 0.6  # A share of the deck's text size. Smaller words belong to an axis or a legend.
LABEL_WORDS = 3  # Fewer words that stand alone are a label in a drawing.


def without_furniture(pages: Sequence[Sequence[Block]]) -> list[list[Block]]:
    """Remove running heads, footers, navigation bars and page numbers."""
    small = 0.9 * usual_size({row.text: row for rows in pages for row in rows}.values())
    # Overlays repeat everything, so pages are counted by their largest text.
    largest = [max(rows, key=lambda row: row.size, default=None) for rows in pages]
    slides = [row.text if row else "" for row in largest]
    slides_with = defaultdict(set)
    for slide, rows in zip(slides, pages, strict=True):
        for row in rows:
            slides_with[_signature(row)].add(slide)
    total = len(set(slides))

    def is_furniture(row: Block, title_size: float) -> bool:
        repeats = len(slides_with[_signature(row)])
        is_at_foot, is_at_head = row.top > 1 - MARGIN, row.bottom < MARGIN * 1.2
        if (is_at_foot or is_at_head) and PAGE_NUMBER.fullmatch(row.text):
            return True
        if is_at_foot:
            return repeats >= max(2, total / 4) or (repeats >= 2 and row.top > 0.95)
        if is_at_head and row.size < 0.8 * title_size and (row.size < 0.025 or repeats >= 2):
            return True
        return row.size < small and not row.is_bulleted and repeats >= max(4, 0.7 * total)

    return [
        [row for row in rows if title and not is_furniture(row, title.size)]
        for title, rows in zip(largest, pages, strict=True)
    ]


def _signature(row: Block) -> tuple[str, int, bool]:
    return re.sub(r"\d+", "0", row.text), round(row.middle * 30), row.right < SIDEBAR


def clean_lines(blocks: Sequence[Block], text_size: float) -> list[str]:
    prose = [
        block
        for block in blocks
        if _is_prose(block) and (block.is_bulleted or block.size > FINE_PRINT * text_size)
    ]
    anchors = [block for block in prose if _is_listed(block) or block.words >= LABEL_WORDS]
    return distinct_lines(
        _plain(block.text) for block in prose if block in anchors or _is_subheading(block, anchors)
    )


def _is_listed(block: Block) -> bool:
    return block.is_bulleted or bool(ENUMERATOR.match(block.text))


def _is_prose(block: Block) -> bool:
    """Tell whether a block is prose, and not a caption, an equation or a row of numbers."""
    if CAPTION.match(block.text) and not block.is_bulleted:
        return False
    upright = re.sub("[\U0001d400-\U0001d7ffα-ω]", "0", block.text)
    in_words = sum(map(len, PLAIN_WORD.findall(upright)))
    has_maths = any(unicodedata.category(character) == "Sm" for character in upright)
    least = 0.6 if has_maths and block.words < 6 else 0.25 if _is_listed(block) else 0.45
    return in_words > least * len(upright.replace(" ", ""))


def _is_subheading(block: Block, anchors: Sequence[Block]) -> bool:
    """Tell whether a word or two lead into the lines below."""
    return block.text.endswith(":") or any(
        0 < other.top - block.top < 3 * block.size
        and -0.5 < (other.left - block.left) / block.size < 2.5
        and other.size < 1.05 * block.size
        for other in anchors
    )


def _plain(text: str) -> str:
    number = ENUMERATOR.match(text)
    return tidy(text[number.end() :] if number else text)


def tidy(text: str) -> str:
    """Turn mathematical letters into plain ones, and drop the characters that no font could show."""
    text = re.sub("[\U0001d400-\U0001d7ff]", lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return " ".join(re.sub("[\u00ad\u200b\ue000-\uf8ff\ufffd]", "", text).split())


def distinct_lines(lines: Iterable[str]) -> list[str]:
    """Keep each line once. Where an overlay completes a line, the whole takes the place of its beginning."""
    kept: list[str] = []
    for line in dict.fromkeys(filter(None, lines)):
        if any(_completes(other, line) for other in kept):
            continue
        begun = next((index for index, other in enumerate(kept) if _completes(line, other)), len(kept))
        kept[begun : begun + 1] = [line]
    return kept


def _completes(whole: str, beginning: str) -> bool:
    return whole.startswith(f"{beginning} ") and beginning.count(" ") >= 2
