"""A paper as counts of terms, and the greedy choice with which every summariser fills its budget."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from d2s_eval.engine.words import WORD, content_words

Floats = NDArray[np.float64]

REPEAT = 0.5  # The cosine above which a sentence repeats another.


class Text:
    def __init__(self, sentences: Sequence[str]) -> None:
        self.sentences = sentences
        self.lengths = np.array([len(sentence.split()) for sentence in sentences])
        self.counts, self.terms = count_table([terms_of(sentence) for sentence in sentences])

    @cached_property
    def vectors(self) -> csr_array:
        """The sentences' tf-idf vectors, of length 1. Each sentence counts as a document."""
        return csr_array(TfidfTransformer().fit_transform(self.counts))

    def cosines(self, places: Sequence[int] | slice = slice(None)) -> Floats:
        """Return cosines, with a row for each of these sentences and a column for every sentence."""
        return np.asarray((self.vectors[places] @ self.vectors.T).toarray())


def terms_of(sentence: str) -> list[str]:
    return [term for word in WORD.findall(sentence) if (term := term_of(word))]


@lru_cache(100_000)
def term_of(word: str) -> str:
    """Return a word's stem, or "" for a stop word, a number or a single letter."""
    return "".join(content_words(word)) if sum(map(str.isalpha, word)) > 1 else ""


def count_table(rows: Sequence[list[str]]) -> tuple[csr_array, list[str]]:
    """Return how often each row has each name, and the names. An empty first column is always there."""
    names = sorted({""}.union(*rows))
    return csr_array(CountVectorizer(analyzer=list, vocabulary=names, dtype=float).transform(rows)), names


def best_first(text: Text, scores: Floats, budget: int) -> list[int]:
    """Pick sentences by non-negative score. One that repeats a chosen one is taken only if nothing else fits."""

    def gains(chosen: list[int]) -> Floats:
        return np.where((text.cosines(chosen) > REPEAT).any(axis=0), -1, scores)

    return greedy(gains, text.lengths, budget)


def greedy(
    gains: Callable[[list[int]], Floats], lengths: NDArray[np.int_], budget: int, start: Sequence[int] = ()
) -> list[int]:
    """Add the sentence that gains most, given those chosen so far, until no other fits."""
    chosen = list(start)
    while len(fitting := np.setdiff1d(np.flatnonzero(lengths <= budget - lengths[chosen].sum()), chosen)):
        # Rounded, so that a tie goes to the earlier sentence on any processor.
        chosen.append(int(fitting[gains(chosen)[fitting].round(10).argmax()]))
    return sorted(chosen)
