"""Splitting a paper into sentences, without taking its abbreviations for their ends."""

import re
from collections.abc import Iterator

from d2s_eval.readers.sentences import split_sentences

ABBREVIATED = re.compile(
    r"\b(?i:eqn?s?|figs?|tabs?|sect?s?|ch(ap)?|app(x|dx)?|algo?|thms?|lem|prop|cor|defn?|exp?|refs?|vols?|nos?|"
    r"al|resp|approx|ca|viz|incl)\.$"
)
NEVER_LAST = re.compile(r"\b(?i:suppl?|cf|vs|e\.g|i\.e)\.$")
ITEM = re.compile(r"\((?:[a-z]|\d\d?|[ivx]+)\)")
OPENING = re.compile(r"[A-Z][a-z]|[AI] [a-z]")  # Not a label, such as "B.2" or "IV".


def sentences_of(paragraph: str) -> list[str]:
    """Split text into sentences, leaving out a list's bare numbers."""
    groups: list[list[str]] = []
    for piece in _pieces(paragraph):
        if not (groups and _continues(groups[-1][-1][-12:], piece)):
            groups.append([])
        groups[-1].append(piece)
    return [sentence for sentence in map(" ".join, groups) if any(map(str.isalpha, sentence))]


def _pieces(paragraph: str) -> Iterator[str]:
    """Split text, masking a leading "(a)" and angle brackets, which stop the splitter from cutting."""
    paragraph = " ".join(paragraph.split())
    start = item.end() if (item := ITEM.match(paragraph)) else 0
    end = 0
    masked = ("x" * start + paragraph[start:]).replace("<", "=")
    for piece in split_sentences(masked):
        begin = masked.index(piece, end)
        end = begin + len(piece)
        yield paragraph[begin:end]


def _continues(ending: str, piece: str) -> bool:
    return bool(
        piece[0] in ",;"
        or NEVER_LAST.search(ending)
        or (ABBREVIATED.search(ending) and not OPENING.match(piece))
    )
