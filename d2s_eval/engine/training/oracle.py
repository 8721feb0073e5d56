"""Training labels for an extractive model: the sentences that together come closest to the author's slide."""

from collections.abc import Sequence
from itertools import pairwise

from d2s_eval.engine.sentence_scorer import words


def greedy_oracle(sentences: Sequence[str], reference: str, count: int) -> list[int]:
    """Add the sentence that most raises unigram plus bigram F, until none does or there are `count`."""
    wanted = _ngrams(reference)
    offered = [_ngrams(sentence) for sentence in sentences]

    def overlap(chosen: list[int]) -> float:
        total = 0.0
        for order, target in enumerate(wanted):
            found = set().union(*(offered[index][order] for index in chosen))
            total += 2 * len(found & target) / max(1, len(found) + len(target))
        return total

    chosen: list[int] = []
    for _ in range(count):
        chosen = max([chosen, *([*chosen, index] for index in range(len(sentences)))], key=overlap)
    return sorted(chosen)


def _ngrams(text: str) -> tuple[set[object], set[object]]:
    tokens = words(text)
    return set(tokens), set(pairwise(tokens))
