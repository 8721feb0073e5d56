"""Uncertainty. Slides of one paper resemble each other, so it is papers that are resampled, not slides."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtrit

Floats = NDArray[np.float64]

SEED = 0
RESAMPLES = 4_000
LEVEL = 0.95
FEWEST_PAPERS = 5  # With fewer, not even their whole range would reach the level.
MOST_GROUPS = 500  # More papers are pooled at random into this many, which bounds the time.


class Estimate(TypedDict):
    """A value with its interval. None stands for what the data cannot tell."""

    value: float | None
    low: float | None
    high: float | None


class Difference(Estimate):
    p: float | None


def means(values: ArrayLike, papers: Sequence[Hashable], seed: int = SEED) -> list[Estimate]:
    """Estimate each column's mean and its interval. There is a row for each slide, and NaN is left out."""
    table = np.asarray(values, dtype=float)
    terms = np.stack([np.nan_to_num(table), ~np.isnan(table)])
    return _bootstrap(lambda total, count: total / count, _sum_by_paper(terms, papers, seed), seed)


def differences(
    ours: ArrayLike, theirs: ArrayLike, papers: Sequence[Hashable], seed: int = SEED
) -> list[Difference]:
    """Estimate the mean of ours minus theirs. Its two-sided p permutes systems within two papers or more."""
    table = np.subtract(ours, theirs, dtype=float)
    totals, counts = _sum_by_paper(np.stack([np.nan_to_num(table), ~np.isnan(table)]), papers, seed)
    as_large = np.abs(_swaps(len(totals), seed) @ totals) >= np.abs(totals.sum(axis=0)) * (1 - 1e-9)
    tests = zip(as_large.mean(axis=0), np.count_nonzero(counts, axis=0), strict=True)
    return [
        Difference(**estimate, p=float(p) if n > 1 else None)
        for estimate, (p, n) in zip(means(table, papers, seed), tests, strict=True)
    ]


def _swaps(papers: int, seed: int) -> Floats:
    """Return rows of sign flips: all of them if they are few, or else a sample and the identity."""
    if 2**papers <= RESAMPLES:
        return np.array(list(product([1.0, -1.0], repeat=papers)))
    return np.vstack([np.ones(papers), np.random.default_rng(seed).choice([1.0, -1.0], (RESAMPLES, papers))])


def _sum_by_paper(terms: Floats, papers: Sequence[Hashable], seed: int) -> Floats:
    """Sum (term, slide, column) into (term, paper, column)."""
    distinct = list(dict.fromkeys(papers))
    groups = dict(
        zip(distinct, np.random.default_rng(seed).permutation(len(distinct)) % MOST_GROUPS, strict=True)
    )
    sums = np.zeros((len(terms), min(len(distinct), MOST_GROUPS), terms.shape[2]))
    np.add.at(sums.swapaxes(0, 1), [groups[paper] for paper in papers], terms.swapaxes(0, 1))
    return sums


def times_drawn(papers: int, resamples: int, seed: int) -> Floats:
    """Draw papers with replacement, and count how often each resample (down) holds each paper (across)."""
    draws = np.random.default_rng(seed).integers(papers, size=(resamples, papers))
    cells = (draws + papers * np.arange(resamples)[:, None]).ravel()
    return np.bincount(cells, minlength=draws.size).reshape(draws.shape).astype(float)


def with_interval(value: float, resampled: Floats, papers: int) -> Estimate:
    """Add a percentile interval, widened for few papers, where plain ones are narrow (Hesterberg, 2015)."""
    estimate = Estimate(value=None if np.isnan(value) else float(value), low=None, high=None)
    if papers >= FEWEST_PAPERS and not np.isnan(value):
        tail = ndtr(np.sqrt(papers / (papers - 1)) * stdtrit(papers - 1, (1 - LEVEL) / 2))
        estimate["low"], estimate["high"] = np.nanquantile(resampled, [tail, 1 - tail]).tolist()
    return estimate


def _bootstrap(statistic: Callable[..., Floats], sums: Floats, seed: int) -> list[Estimate]:
    weights = times_drawn(sums.shape[1], RESAMPLES, seed)
    with np.errstate(invalid="ignore", divide="ignore"):
        values, resampled = statistic(*sums.sum(axis=1)), statistic(*(weights @ sums))
    papers = sums.any(axis=0).sum(axis=0)
    return [with_interval(*each) for each in zip(values, resampled.T, papers, strict=True)]
