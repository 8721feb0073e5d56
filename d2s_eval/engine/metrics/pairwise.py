"""ROUGE of many lines against many sentences at once, equal to `rouge-score`'s with stemming."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from d2s_eval.engine.metrics.words import google_stems

Floats = NDArray[np.float64]


def rouge_scores(lines: Sequence[str], sentences: Sequence[str]) -> Floats:
    """Score by line, sentence and measure: recall of the line by ROUGE-1, -2 and -L, and then their Fs."""
    if not (lines and sentences):
        return np.zeros((len(lines), len(sentences), 6))
    numbers: dict[str, int] = {}
    ours, theirs = (
        [[numbers.setdefault(word, len(numbers)) for word in google_stems(text)] for text in side]
        for side in (lines, sentences)
    )
    shared = np.stack(
        [
            _shared_counts(ours, theirs),
            _shared_counts(map(pairwise, ours), map(pairwise, theirs)),
            cdist(ours, theirs, scorer=LCSseq.similarity),
        ],
        axis=-1,
    )
    line_sizes, sentence_sizes = (
        np.maximum(np.array([[len(tokens)] for tokens in side]) - [0, 1, 0], 1) for side in (ours, theirs)
    )
    recall = shared / line_sizes[:, None]
    f = 2 * shared / (line_sizes[:, None] + sentence_sizes)
    return np.concatenate([recall, f], axis=-1, dtype=np.float64)


def nine_features(scores: Floats) -> Floats:
    """Return each line's best of each measure, then the sums of the recalls, of the Fs and of all six."""
    best = scores.max(axis=1, initial=0)
    return np.column_stack([best, best[:, :3].sum(axis=1), best[:, 3:].sum(axis=1), best.sum(axis=1)])


def _shared_counts(ours: Iterable[Iterable[Hashable]], theirs: Iterable[Iterable[Hashable]]) -> Floats:
    """Count clipped n-gram overlaps as a matrix product, by giving each repeat of an n-gram its own column."""
    columns: dict[tuple[Hashable, int], int] = {}
    left = [[columns.setdefault(key, len(columns)) for key in _repeats(grams)] for grams in ours]
    right = [[columns[key] for key in _repeats(grams) if key in columns] for grams in theirs]
    return np.asarray((_indicators(left, len(columns)) @ _indicators(right, len(columns)).T).toarray())


def _repeats(grams: Iterable[Hashable]) -> list[tuple[Hashable, int]]:
    return [(gram, repeat) for gram, times in Counter(grams).items() for repeat in range(times)]


def _indicators(rows: list[list[int]], width: int) -> csr_array:
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))
