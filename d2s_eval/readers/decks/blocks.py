"""Blocks of text on a deck's page. Lengths are in page heights, measured from the top left corner."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

MARK = r"(?:[•◦▪▫■□●○◆◇◾‣⁃∙·▶▸►▷➢➤➔❖✓✔✗✘★⋆\ue000-\uf8ff]\s*|[-–—*∗>o]\s+)"
BULLET = re.compile(f"{MARK}+")
ENUMERATOR = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]\s+")
UNFINISHED = re.compile(r"(?:[,(&/-]|\b(?:an?|and|as|at|by|for|from|in|is|of|on|or|that|the|to|with))$")
SENTENCE_ENDS = (".", "?", "!")


@dataclass(frozen=True)
class Block:
    """One printed row, or several that belong together."""

    text: str  # Without its bullet.
    left: float
    right: float
    top: float
    bottom: float
    size: float
    is_bulleted: bool = False

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def words(self) -> int:
        return (
            len(re.findall(r"[^\W\d_]{2,}", self.text)) + len(re.findall("[\u3040-\u9fff]", self.text)) // 2
        )

    def unmarked(self) -> "Block":
        """Return the block with any bullet at its start taken out of the text."""
        bullet = BULLET.match(self.text)
        return replace(self, text=self.text[bullet.end() :], is_bulleted=True) if bullet else self

    def stands_on(self, row: "Block", *, leading: float) -> bool:
        """Tell whether `row` is set directly below, in the same size, at most `leading` sizes apart."""
        slack = self.size
        is_aligned = (
            abs(row.left - self.left) < 2 * slack
            or abs(row.left + row.right - self.left - self.right) < slack
            or abs(row.right - self.right) < slack / 4
        )
        return (
            is_aligned
            and not row.is_bulleted
            and 0.87 < row.size / self.size < 1.15
            and 0.7 < (row.bottom - self.bottom) / self.size < leading
        )

    def joined(self, row: "Block") -> "Block":
        # Slides are not hyphenated, so a hyphen at the end of a row belongs to its word.
        separator = "" if re.search(r"\w-$", self.text) else " "
        return replace(
            self,
            text=self.text + separator + row.text,
            left=min(self.left, row.left),
            right=max(self.right, row.right),
            bottom=row.bottom,
        )


def usual_size(blocks: Iterable[Block]) -> float:
    """Return the size of the median character."""
    sizes = sorted(block.size for block in blocks for _ in block.text)
    return sizes[len(sizes) // 2] if sizes else 0


def join_wrapped(rows: Sequence[Block]) -> list[Block]:
    """Rebuild the sentences that the width of their box has broken."""
    blocks: list[Block] = []
    for row in rows:
        for index in reversed(range(max(len(blocks) - 8, 0), len(blocks))):
            if blocks[index].stands_on(row, leading=1.45) and _runs_on(blocks[index], row):
                blocks[index] = blocks[index].joined(row)
                break
        else:
            blocks.append(row)
    return blocks


def _runs_on(block: Block, row: Block) -> bool:
    if ENUMERATOR.match(row.text):
        return False
    if block.is_bulleted and abs(row.left - block.left) < block.size / 3:
        return True
    if block.text.endswith(SENTENCE_ENDS):
        return False
    is_in_brackets = block.text.count("(") > block.text.count(")")
    return row.text[0].islower() or is_in_brackets or bool(UNFINISHED.search(block.text))
