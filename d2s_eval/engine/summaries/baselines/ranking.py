"""The five baselines that score each sentence once, and take the best."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy
from sklearn.utils.extmath import randomized_svd

from d2s_eval.engine.summaries.baselines.background import background
from d2s_eval.engine.summaries.text import Floats, Text, best_first

SIGNATURE = 10.83  # Chi-square at p = .001.
MOST_TOPICS = 50
LINK = 0.1  # The cosine above which LexRank joins two sentences.
DAMPING = 0.85
WALK = 100  # Steps. The error shrinks by the damping at each.


def by_score(score: Callable[[Text], Floats]) -> Callable[[Text, int], list[int]]:
    return lambda text, budget: best_first(text, score(text), budget)


def freqsum(text: Text) -> Floats:
    """Score a sentence by its terms' mean probability in the paper (Nenkova, Vanderwende and McKeown, 2006)."""
    totals = text.counts.sum(axis=0)
    return _divide(text.counts @ totals, text.counts.sum(axis=1) * totals.sum())


def topicsum(text: Text) -> Floats:
    """Score a sentence by its distinct terms' share in the topic signature (Lin and Hovy, 2000)."""
    known, size = background()
    here, elsewhere = text.counts.sum(axis=0), np.array([known.get(term, 0) for term in text.terms])
    more_often = here * size > elsewhere * here.sum()
    signature = more_often & (log_likelihood_ratio(here, here.sum(), elsewhere, size) > SIGNATURE)
    present = text.counts.sign()
    return _divide(present @ signature, present.sum(axis=1))


def log_likelihood_ratio(here: Floats, size_here: float, elsewhere: Floats, size_elsewhere: float) -> Floats:
    """Compute Dunning's -2 log λ for a term having one rate in the paper and another elsewhere."""

    def likelihood(count: Floats, size: float) -> Floats:
        return np.asarray(xlogy(count, count) + xlogy(size - count, size - count) - xlogy(size, size))

    apart = likelihood(here, size_here) + likelihood(elsewhere, size_elsewhere)
    return 2 * (apart - likelihood(here + elsewhere, size_here + size_elsewhere))


def lsa(text: Text) -> Floats:
    """Score a sentence by its length in topics at least half as strong as the first (Steinberger and Ježek, 2004)."""
    sentences, strengths, _ = randomized_svd(text.counts.sign(), MOST_TOPICS, random_state=0)
    return np.asarray(np.linalg.norm((sentences * strengths)[:, strengths >= strengths[0] / 2], axis=1))


def lexrank(text: Text) -> Floats:
    """Score by PageRank, joining sentences whose cosine is high (Erkan and Radev, 2004)."""
    return _pagerank((text.cosines() > LINK).astype(float))


def textrank(text: Text) -> Floats:
    """Score by PageRank, weighted by shared terms over log lengths (Mihalcea and Tarau, 2004)."""
    present = text.counts.sign()
    sizes = np.log(np.maximum(text.counts.sum(axis=1), 2))
    return _pagerank((present @ present.T).toarray() / np.add.outer(sizes, sizes))


def _pagerank(weights: Floats) -> Floats:
    """Compute PageRank. No sentence votes for itself, and one with no links votes for all."""
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    ranks = np.full(len(weights), 1 / len(weights))
    for _ in range(WALK):
        votes = DAMPING * _divide(ranks, degrees) @ weights
        ranks = votes + (1 - votes.sum()) / len(weights)
    return ranks


def _divide(amounts: Floats, totals: Floats) -> Floats:
    return np.asarray(np.divide(amounts, totals, out=np.zeros(len(amounts)), where=totals > 0))
