"""Intervals from resampling papers, or items where there are none."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats

from d2s_eval.engine.metrics.intervals import MOST_GROUPS, times_drawn, with_interval
from d2s_eval.stats.frames import Codes, Floats
from d2s_eval.stats.judges.schema import Bounded, RankCorrelation

RESAMPLES = 1000
DIGITS = 9  # Rounding keeps equal means tied, whatever the last digits of their arithmetic.


class Resamples:
    """Resamples of some rows. Every array that comes back has the data's own value first, and then theirs."""

    def __init__(self, rows: pd.DataFrame, seed: int, count: int = RESAMPLES) -> None:
        has_papers = rows["paper"].ne("")
        codes, sources = pd.factorize(rows["paper"].where(has_papers, "/" + rows["item"]), sort=True)
        self.sources, groups = len(sources), max(1, min(len(sources), MOST_GROUPS))
        self._group = (np.random.default_rng(seed).permutation(len(sources)) % groups)[codes]
        self._weights = np.vstack([np.ones(groups), times_drawn(groups, count, seed)])

    def totals(self, values: ArrayLike, cells: Codes, size: int) -> Floats:
        """Sum the rows' values in each of `size` cells."""
        shape = self._weights.shape[1], size
        sums = sparse.csr_array((np.asarray(values, float), (self._group, cells)), shape=shape)
        return np.asarray(self._weights @ sums)

    def mean(self, values: ArrayLike, weights: ArrayLike = 1.0) -> Floats:
        weights = np.broadcast_to(np.asarray(weights, float), len(self._group))
        total, count = (
            self._weights @ np.bincount(self._group, each, self._weights.shape[1])
            for each in (np.asarray(values, float) * weights, weights)
        )
        return ratio(total, count)

    def spearman(self, first: ArrayLike, second: ArrayLike) -> Floats:
        """Correlate ranks that are computed once."""
        x, y = (stats.rankdata(_rounded(each)) - (len(self._group) + 1) / 2 for each in (first, second))
        mean_x, mean_y = self.mean(x), self.mean(y)
        spread = (self.mean(x * x) - mean_x**2).round(DIGITS) * (self.mean(y * y) - mean_y**2).round(DIGITS)
        return ratio(self.mean(x * y) - mean_x * mean_y, np.sqrt(np.maximum(spread, 0))).clip(-1, 1)

    def bounded(self, values: Floats) -> Bounded:
        found = with_interval(values[0], values, self.sources)
        value, low, high = found["value"], found["low"], found["high"]
        if value is None or low is None or high is None:
            return {"value": value, "ci_low": None, "ci_high": None}
        return {"value": value, "ci_low": min(low, value), "ci_high": max(high, value)}

    def correlation(self, first: ArrayLike, second: ArrayLike, rhos: Floats, n: int) -> RankCorrelation:
        """Describe how two lists of values agree, given Spearman's rho between them in each resample."""
        rho, rounded = self.bounded(rhos), (_rounded(each) for each in (first, second))
        tau = None if rho["value"] is None else float(stats.kendalltau(*rounded).statistic)
        return {
            "n": n,
            "spearman": rho["value"],
            "kendall": tau,
            "ci_low": rho["ci_low"],
            "ci_high": rho["ci_high"],
        }


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _rounded(values: ArrayLike) -> Floats:
    return np.asarray(values, float).round(DIGITS)
