"""The words and pairs of words in a paper's bullets: what the ranker expects, or not, to see on a slide."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from d2s_eval.engine.metrics.words import stem
from d2s_eval.engine.words import STOP_WORDS

Term = str | tuple[str, str]

BUCKETS = 2**18
_TOKEN = re.compile(r"\w+|[^\w\s.]")
_STOP_STEMS = frozenset(map(stem, STOP_WORDS))


def stems(text: str) -> list[str]:
    return list(map(stem, _TOKEN.findall(text.lower())))


def terms_in(text: str) -> list[Term]:
    words = stems(text)
    return [*words, *pairwise(words)]


def is_content(word: str) -> bool:
    return word[0].isalnum() and word not in _STOP_STEMS


class Vocabulary:
    """The terms of some texts, numbered: first the words, and then the pairs."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = dict.fromkeys(term for text in texts for term in terms_in(text))
        self.words = [term for term in found if isinstance(term, str)]
        pairs = [term for term in found if isinstance(term, tuple)]
        terms: list[Term] = [*self.words, *pairs]
        self._numbers = {term: number for number, term in enumerate(terms)}
        self.pairs = (
            torch.tensor([[self._numbers[word] for word in pair] for pair in pairs]).long().view(-1, 2)
        )
        # A hash finds a term in the ranker's table, so that the weights need no list of words.
        self.buckets = torch.tensor(
            [zlib.crc32(ascii(term).encode()) % BUCKETS for term in self._numbers]
        ).long()

    def __len__(self) -> int:
        return len(self._numbers)

    def numbers(self, text: str) -> list[int]:
        return [self._numbers[term] for term in terms_in(text) if term in self._numbers]

    def counts(self, text: str) -> Tensor:
        return torch.bincount(torch.tensor(self.numbers(text)).long(), minlength=len(self)).float()

    def mentions(self, texts: Sequence[str]) -> Tensor:
        """Return two rows: the number of a text, and that of a term in it."""
        found = [
            (place, term) for place, text in enumerate(texts) for term in dict.fromkeys(self.numbers(text))
        ]
        return torch.tensor(found).long().view(-1, 2).T.contiguous()


class WordMatcher:
    """A measure of how much of a title each text holds. Words that few texts have count more."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [set(filter(is_content, stems(text))) for text in texts]
        self._spread = Counter(word for words in self._texts for word in words)

    def shares(self, title: str) -> Tensor:
        weights = {
            word: math.log1p(len(self._texts) / (1 + self._spread[word]))
            for word in filter(is_content, stems(title))
        }
        held = [sum(weight for word, weight in weights.items() if word in words) for words in self._texts]
        return torch.tensor(held) / (sum(weights.values()) or 1.0)
