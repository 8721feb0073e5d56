"""A paper's sentences. The general splitter takes the abbreviations of papers for their ends."""

import re
from itertools import chain

from readers.sentences import split_sentences

ABBREVIATED = re.compile(
    r"\b(?i:eqn?s?|figs?|tabs?|sect?s?|ch(ap)?|app(x|dx)?|algo?|thms?|lem|prop|cor|defn?|exp?|refs?|vols?|nos?|"
    r"al|resp|approx|ca|viz|incl)\.$"
)
NEVER_LAST = re.compile(r"\b(?i:suppl?|cf|vs|e\.g|i\.e)\.$")
BEFORE_AN_ITEM = re.compile(r"(?<=\w\.) (?=\((?:[a-h]|\d|[ivx]{1,4})\) [A-Z])")
OPENING = re.compile(r"[A-Z][a-z]|[AI] [a-z]")  # Not a label, such as "B.2" or "IV".


def sentences_of(paragraph: str) -> list[str]:
    """A list's bare numbers are left out."""
    groups: list[list[str]] = []
    for piece in chain(*map(split_sentences, BEFORE_AN_ITEM.split(paragraph))):
        if not (groups and _continues(groups[-1][-1][-12:], piece)):
            groups.append([])
        groups[-1].append(piece)
    return [sentence for sentence in map(" ".join, groups) if any(map(str.isalpha, sentence))]


def _continues(ending: str, piece: str) -> bool:
    return bool(
        piece[0] in ",;"
        or NEVER_LAST.search(ending)
        or (ABBREVIATED.search(ending) and not OPENING.match(piece))
    )
