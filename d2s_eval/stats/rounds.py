"""Least squares within rounds: the intra-block analysis of an incomplete block design.

Whatever moves a whole round alike cancels: a harsh rater, a hard item, or rivals that set a high standard.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from d2s_eval.stats.frames import Codes, Factor, Floats, Scores
from d2s_eval.stats.reml import indicator
from d2s_eval.stats.schema import Model, TTest, WithinRounds
from d2s_eval.stats.tukey import contrast, mean_with_interval


class Rounds:
    """Regresses columns of numbers, one row a rating, on round and system."""

    def __init__(self, scores: Scores) -> None:
        self.scores, self.codes = scores, scores.rounds
        self.sizes = np.bincount(self.codes)

    @property
    def are_subsets(self) -> bool:
        """Say whether no round shows every system, most show several, and chains of meetings link them all."""
        return bool(
            self.sizes.max() < len(self.scores.system)
            and (self.sizes > 1).mean() > 0.5
            and csgraph.connected_components(self._information != 0)[0] == 1
        )

    def effects(self, columns: Floats) -> Floats:
        """Estimate each system's effect on each column. The effects sum to zero over the systems."""
        return np.asarray(self.inverse @ (indicator(self.scores.system.codes).T @ self._centred(columns)))

    def residuals(self, columns: Floats) -> Floats:
        return self._centred(columns - self.effects(columns)[self.scores.system.codes])

    def left_over(self, factor: Factor) -> Floats:
        """Sum the scores' residuals for each level of `factor` (down) and each system (across)."""
        return self.scores.sums(factor, self.residuals(self.scores.value[:, None])[:, 0])

    @cached_property
    def inverse(self) -> Floats:
        """Return the covariance that the effects would have, if scores were independent and of variance 1."""
        return np.asarray(np.linalg.pinv(self._information, rtol=1e-10, hermitian=True))

    @cached_property
    def _information(self) -> Floats:
        return np.asarray(self.information_by(np.zeros_like(self.codes))[0])

    def information_by(self, groups: Codes) -> Floats:
        """Split the normal equations' matrix into one part for each group of whole rounds."""
        systems, k = indicator(self.scores.system.codes), len(self.scores.system)
        cells = sparse.csr_array(
            (np.ones(len(groups)), (groups * k + self.scores.system.codes, np.arange(len(groups)))),
            shape=((groups.max() + 1) * k, len(groups)),
        )
        rounds = indicator(self.codes)
        shares = rounds.T @ systems / self.sizes[:, None]
        return np.asarray((cells @ systems - cells @ rounds @ shares).toarray().reshape(-1, k, k))

    def _centred(self, columns: Floats) -> Floats:
        return np.asarray(columns - (indicator(self.codes).T @ columns / self.sizes[:, None])[self.codes])


def compare_within_rounds(rounds: Rounds, fit: Callable[[Scores], Model]) -> WithinRounds:
    """Make the D2S paper's comparison, with raters as a sample and items fixed, for rounds that show subsets.

    Where every rater has equally many rounds and each shows all systems, `tukey` is the paper's own test.
    `fit` gives the mixed model, unless the raters leave no error to test against.
    """
    scores, names = rounds.scores, rounds.scores.system.names
    effects, (variance, df) = rounds.effects(scores.value[:, None])[:, 0], _error_among_raters(rounds)
    means = effects + (scores.value - effects[scores.system.codes]).mean()
    covariance, unit = variance * rounds.inverse, np.eye(len(names))
    ses = np.sqrt(covariance.diagonal()) if variance else np.full(len(names), math.nan)

    def test(weights: Floats) -> TTest:
        return contrast(float(weights @ effects), math.sqrt(weights @ covariance @ weights), df, len(names))

    pairs = combinations(range(len(names)), 2) if variance else []
    return {
        "n_rounds": len(rounds.sizes),
        "n_alone": (rounds.sizes == 1).sum(),
        "most_shown": rounds.sizes.max(),
        "means": [mean_with_interval(*row, df) for row in zip(names, means, ses, strict=True)],
        "tukey": [{"a": names[a], "b": names[b], **test(unit[a] - unit[b])} for a, b in pairs],
        "model": fit(scores) if variance else {"status": "no_error_among_raters"},
    }


def _error_among_raters(rounds: Rounds) -> tuple[float, float]:
    """Estimate the variance of the systems' effects among raters, and its df; both are zero if there is none.

    Each rater pulls the fit towards their own scores, by their `leverage`, which both figures allow for.
    """
    rater = rounds.scores.rater
    left_over = rounds.left_over(rater)
    leverage = rounds.inverse @ rounds.information_by(rater.codes)
    squared = leverage @ leverage
    total = squared.sum(axis=0)
    expected = len(rounds.scores.system) - 1 - np.trace(total)
    if expected < 1e-9 or np.abs(left_over).max() <= 1e-9 * np.abs(rounds.scores.value).max():
        return 0.0, 0.0
    spread = np.trace(total) - 2 * np.einsum("gij,gji", squared, leverage) + np.trace(total @ total)
    return np.vdot(left_over @ rounds.inverse, left_over) / expected, max(1.0, expected**2 / spread)
