"""Undoing what typesetting did to words: ligatures, loose accents and hyphens at the ends of lines."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from d2s_eval.readers.letters import LIGATURES

UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\ud800-\uf8ff\ufeff\ufffd-\uffff]")
WORD = re.compile(r"\w+(?:-\w+)*")
BROKEN = re.compile(r"\b(\w+(?:-\w+){0,5})([-\xad])\n(\w+(?:-\w+)*)")
ENOUGH_TEXT = 10_000  # The characters needed to tell whether a paper hyphenates its words.
# A hyphen before one of these stays, as in "pre- and post-training".
CONJUNCTIONS = {"and", "or", "to"}
COMPOUND = re.compile(
    r"(self|well|cross|non|semi|quasi|half|high|low|long|fine)-.*|"
    r".*-(based|specific|level|like|aware|driven|free|related|scale|oriented|(in)?dependent|wise|domain)"
)
# These are taken for prefixes and suffixes, so a hyphen beside them is dropped.
AFFIXED = re.compile(
    r"(inter|over|under|out)-.*|.*-(able|ability|less|ness|ments?|ally|ings?|works?|ever|fore|more|wards?|times)"
)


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
        closed_up = sum(word in self.words for word in broken)
        self.hyphenates = len(text) < ENOUGH_TEXT or 8 * closed_up > len(broken)

    def mend(self, text: str) -> str:
        """Rejoin hyphenated words, and return the text as one line with single spaces."""
        joined = BROKEN.sub(self._join, _plain(text))
        return " ".join(re.sub(r"(?<=\S[-–—/])\n|\xad\n?", "", joined).split())

    def _join(self, match: re.Match[str]) -> str:
        left, hyphen, right = match.groups()
        if right in CONJUNCTIONS and not self.words[(left + right).lower()]:
            return f"{left}- {right}"
        return f"{left}-{right}" if hyphen == "-" and self._is_compound(left, right) else left + right

    def _is_compound(self, left: str, right: str) -> bool:
        before, after = left.rsplit("-")[-1].lower(), right.split("-")[0].lower()
        pair = f"{before}-{after}"
        closed, hyphenated = self._uses(before + after), self._uses(pair)
        if closed or hyphenated:
            return hyphenated > closed
        around = left[-1] + right[0]
        if len(before) == 1 or not (around.isalpha() and (around.islower() or around.isupper())):
            return not (left.istitle() and len(left) > 1 and right.islower())
        if AFFIXED.fullmatch(pair):
            return False
        both_are_words = all(len(word) > 2 and self.words[word] for word in (before, after))
        is_longer_compound = "-" in left or ("-" in right and self.words[after] > 0)
        return not self.hyphenates or both_are_words or is_longer_compound or bool(COMPOUND.fullmatch(pair))

    def _uses(self, word: str) -> int:
        return sum(self.words[form] for form in {word, word + "s", word.removesuffix("s")})


def _plain(text: str) -> str:
    text = UNPRINTABLE.sub("", text).translate(LIGATURES).replace("\u2010", "-")
    return unicodedata.normalize("NFC", text)
