"""The ways in which the metrics cut a text into words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from nltk.stem.porter import PorterStemmer

_ALPHANUMERIC = re.compile("[a-z0-9]+")
# spaCy's time grows with the square of an unbroken run, such as a model's endless "!!!", so those are broken.
_LONG_RUN = re.compile(r"\S{500}(?=\S)")
_PORTER = PorterStemmer()
_stem_any_token: Callable[[str], str] = lru_cache(100_000)(_PORTER.stem)


def paper_tokens(text: str) -> list[str]:
    """Tokenise with spaCy, for which punctuation and line breaks are tokens too."""
    return [token.text for token in _tokenizer()(_LONG_RUN.sub(r"\g<0> ", text))]


def paper_stems(text: str) -> list[str]:
    """Stem a text's tokens as the D2S paper's code does."""
    return list(map(_stem_any_token, paper_tokens(text)))


def google_stems(text: str) -> list[str]:
    """Tokenise as `rouge-score` does: runs of ASCII letters and digits, stemmed if longer than three."""
    return [stem(word) for word in _ALPHANUMERIC.findall(text.lower())]


@lru_cache(100_000)
def stem(word: str) -> str:
    return str(_PORTER.stem(word)) if len(word) > 3 else word


def ngrams(words: Sequence[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(n)), strict=False)


@cache
def _tokenizer() -> Callable[[str], Iterable[Any]]:
    from spacy.lang.en import English  # Late, since spaCy loads torch wherever that is installed.

    return English().tokenizer
