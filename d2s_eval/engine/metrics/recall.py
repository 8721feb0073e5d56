"""How well passages and figures are retrieved for a slide."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import comb, log1p


def idf_recall(context: str, reference: str) -> float:
    """Compute recall as the D2S code does, with no IDF: a word weighs 1 / log(1 + its reference count)."""
    found = set(context.lower().split())
    weights = {word: count / log1p(count) for word, count in Counter(reference.lower().split()).items()}
    return sum(weight for word, weight in weights.items() if word in found) / (sum(weights.values()) or 1)


def figure_hit(ranked: Sequence[str], shown: Collection[str], k: int) -> bool:
    """Tell whether one of the slide's figures is among the first k. The paper's p@k is the mean of this."""
    return any(name in shown for name in ranked[:k])


def figure_chance(figures: int, shown: int, k: int) -> float:
    """Return the probability of a hit when the paper's figures are ranked at random."""
    k = min(k, figures)
    return 1 - comb(figures - shown, k) / comb(figures, k)
