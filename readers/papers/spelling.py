"""Undoing what typesetting did to words: ligatures, loose accents and hyphens at the ends of lines."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
ACCENTS = dict(
    zip(
        "´`¨ˆ˜¸ˇ˘˙˚˝¯",
        "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u0307\u030a\u030b\u0304",
        strict=True,
    )
)
UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\ud800-\uf8ff\ufeff\ufffd-\uffff]")
WORD = re.compile(r"\w+(?:-\w+)*")
BROKEN = re.compile(r"\b(\w+(?:-\w+){0,5})([-\xad])\n(\w+(?:-\w+)*)")
ENOUGH_TEXT = 10_000  # Characters, to tell a paper's habits.
# As in "pre- and post-training".
CONJUNCTIONS = {"and", "or", "to"}
COMPOUND_STARTS = {"self", "well", "cross", "non", "semi", "quasi", "half", "high", "low", "long", "fine"}
COMPOUND_ENDS = {
    "based",
    "specific",
    "level",
    "like",
    "aware",
    "driven",
    "free",
    "related",
    "scale",
    "oriented",
    "dependent",
    "independent",
    "wise",
    "domain",
}
# These end ordinary words, whatever else they may be.
ENDINGS = {
    "able",
    "ability",
    "less",
    "ness",
    "ment",
    "ments",
    "ally",
    "ing",
    "ings",
    "work",
    "works",
    "ever",
    "fore",
}


class Speller:
    """Decides whether a hyphen at a line's end belongs to the word, by how the rest of the paper spells it."""

    def __init__(self, text: str) -> None:
        self.words = Counter(WORD.findall(BROKEN.sub(" ", _plain(text)).lower()))
        for compound in [word for word in self.words if "-" in word]:
            pieces = compound.split("-")
            self.words.update(pieces)
            self.words.update(f"{left}-{right}" for left, right in pairwise(pieces))

        # A word processor breaks lines only at real hyphens, so none of its broken words occurs closed up.
        broken = [(left + right).lower() for left, _, right in BROKEN.findall(_plain(text))]
        self.hyphenates = len(text) < ENOUGH_TEXT or 8 * sum(word in self.words for word in broken) > len(
            broken
        )

    def mend(self, text: str) -> str:
        """One line of text with single spaces."""
        joined = BROKEN.sub(self._join, _plain(text))
        return " ".join(re.sub(r"(?<=\S[-–—/])\n|\xad\n?", "", joined).split())

    def _join(self, match: re.Match[str]) -> str:
        left, hyphen, right = match.groups()
        if right in CONJUNCTIONS and not self.words[(left + right).lower()]:
            return f"{left}- {right}"
        return f"{left}-{right}" if hyphen == "-" and self._is_compound(left, right) else left + right

    def _is_compound(self, left: str, right: str) -> bool:
        before, after = left.rsplit("-")[-1].lower(), right.split("-")[0].lower()
        closed, hyphenated = self._uses(before + after), self._uses(f"{before}-{after}")
        if closed or hyphenated:
            return hyphenated > closed
        if (
            not (left[-1] + right[0]).isalpha()
            or left[-1].isupper() != right[0].isupper()
            or len(before) == 1
        ):
            return not (left.istitle() and len(left) > 1 and right.islower())
        if after in ENDINGS or not self.hyphenates:
            return after not in ENDINGS
        both_are_words = all(len(word) > 2 and self.words[word] for word in (before, after))
        return both_are_words or "-" in left or before in COMPOUND_STARTS or after in COMPOUND_ENDS

    def _uses(self, word: str) -> int:
        return sum(self.words[form] for form in {word, word + "s", word.removesuffix("s")})


def _plain(text: str) -> str:
    text = UNPRINTABLE.sub("", text).translate(LIGATURES).replace("\u2010", "-")
    return unicodedata.normalize("NFC", text)
