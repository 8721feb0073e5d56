"""Mending the hyphens that line breaks added or took away, by how the paper spells the word elsewhere."""

import re
from collections import Counter

_WORD = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*")


class Hyphens:
    def __init__(self, text: str) -> None:
        self._counts = Counter(_WORD.findall(text.lower())) + Counter(
            {"state-of-the-art": 100, "part-of-speech": 100}
        )
        self._usual = {word.replace("-", ""): word for word, _ in reversed(self._counts.most_common())}

    def mend(self, text: str) -> str:
        return _WORD.sub(self._mended, text)

    def _mended(self, found: re.Match[str]) -> str:
        word = found[0]
        usual = self._usual.get(word.lower().replace("-", ""), "")
        if len(word) < 7 or self._counts[usual] <= self._counts[word.lower()]:
            return word  # A short pair, such as re-sign and resign, may well be two words.
        letters = iter(word.replace("-", ""))
        return "".join("-" if each == "-" else next(letters) for each in usual)
