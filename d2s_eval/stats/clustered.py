"""Standard errors clustered by rater and by source, for any estimate with one number for each system.

The usual sandwich is too small with few clusters, or with one that outweighs the rest. Tests therefore scale
each cluster's residuals by its leverage, take the largest of several variances, and count the clusters by their
weight for the degrees of freedom. `usual_errors` gives the plain sandwiches, as R's `vcovCL` does.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from d2s_eval.stats.frames import Codes, Floats, Scores, cross
from d2s_eval.stats.schema import UsualErrors


@dataclass(frozen=True)
class Spread:
    """A standard error and its degrees of freedom."""

    se: float
    df: float


@dataclass(frozen=True)
class Variances:
    """An estimate's variance when clustered by rater, by source and by both together, with the first two's df.

    No variance is taken to be below `floor`, and `padding` is added to each.
    """

    by_rater: float
    by_source: float
    by_both: float
    rater_df: float
    source_df: float
    floor: float = 0.0
    padding: float = 0.0

    def over_raters(self) -> Spread:
        return self._spread(self.by_rater, self.rater_df)

    def over_sources(self) -> Spread:
        return self._spread(self.by_source, self.source_df)

    def two_way(self) -> Spread:
        """Combine the two ways of clustering, of which neither is taken to be below that by both together."""
        rater, source = max(self.by_rater, self.by_both), max(self.by_source, self.by_both)
        variance, dfs = rater + source - self.by_both, (self.rater_df, self.source_df)
        # Satterthwaite's df, so that few raters matter less where nearly all the variance is the sources'.
        uncertainty = rater**2 / dfs[0] + source**2 / dfs[1]
        df = variance**2 / uncertainty if uncertainty else 0
        return self._spread(variance, min(max(df, min(dfs)), max(dfs)))

    def grown(self, raters: float, sources: float) -> "Variances":
        """Project the variances to a study with these multiples of its raters and of its sources."""
        both = raters * sources
        noise = self.by_both / both
        return Variances(
            max(0, self.by_rater - self.by_both) / raters + noise,
            max(0, self.by_source - self.by_both) / sources + noise,
            noise,
            (self.rater_df + 1) * raters - 1,
            (self.source_df + 1) * sources - 1,
            self.floor / both,
            self.padding / both**2,
        )

    def doubled(self) -> "Variances":
        """Give the variances of twice the estimate."""
        names = ("by_rater", "by_source", "by_both", "floor", "padding")
        return replace(self, **{name: 4 * getattr(self, name) for name in names})

    def _spread(self, variance: float, df: float) -> Spread:
        return Spread(math.sqrt(max(variance, self.floor, 0) + self.padding), df)


class Clustered:
    """The errors of estimates that solve `sum(residual) = 0` for each system.

    `weight` is each row's part in its system's information, and `inverse` the inverse of the information matrix.
    No variance is taken to be below the covariance `floor`, and `padding` is added to each.
    """

    def __init__(
        self,
        rows: Scores,
        residual: Floats,
        weight: Floats,
        inverse: Floats,
        floor: Floats | float = 0.0,
        padding: Floats | float = 0.0,
    ) -> None:
        self.rows, self.residual, self.weight, self.inverse = rows, residual, weight, inverse
        self.floor, self.padding = floor + np.zeros_like(inverse), padding + np.zeros_like(inverse)
        self.n_rows = np.bincount(rows.system.codes)
        rater, source = rows.rater.codes, rows.source.codes
        self._rater, self._source, self._both = (
            _Way(self, codes) for codes in (rater, source, cross(rater, source))
        )

    def counts(self, *systems: int) -> tuple[int, int]:
        """Count the raters and the sources of whichever of these systems has fewest."""
        return int(self._rater.counts[list(systems)].min()), int(self._source.counts[list(systems)].min())

    def over_sources(self, contrast: Floats) -> Spread:
        return self.variances(contrast).over_sources()

    def over_both(self, contrast: Floats) -> Spread:
        return self.variances(contrast).two_way()

    def variances(self, contrast: Floats) -> Variances:
        rater, source, both = (way.variance(contrast) for way in (self._rater, self._source, self._both))
        floor, padding = (float(contrast @ each @ contrast) for each in (self.floor, self.padding))
        return Variances(
            rater, source, both, self._rater.df(contrast), self._source.df(contrast), floor, padding
        )

    def usual_errors(self, contrast: Floats) -> UsualErrors:
        """Give the HC0 errors times G / (G - 1) for G clusters. An undefined one is NaN."""

        def root(covariance: Floats) -> float:
            variance = contrast @ covariance @ contrast
            return math.sqrt(variance) if variance >= 0 else math.nan

        rater, item, paper, rater_and_item, rater_and_paper = map(root, self._usual_covariances)
        return {
            "se_rater": rater,
            "se_item": item,
            "se_paper": paper,
            "se_rater_and_item": rater_and_item,
            "se_rater_and_paper": rater_and_paper,
        }

    def sum_by(self, clusters: Codes, values: Floats) -> sparse.csr_array:
        """Sum `values` for each cluster (down) and each system (across)."""
        shape = clusters.max() + 1, len(self.rows.system)
        return sparse.csr_array((values, (clusters, self.rows.system.codes)), shape=shape)

    def sandwich(self, sums: sparse.csr_array) -> Floats:
        return np.asarray(self.inverse @ (sums.T @ sums).toarray() @ self.inverse)

    @cached_property
    def _usual_covariances(self) -> list[Floats]:
        def covariance(clusters: Codes) -> Floats:
            n = int(clusters.max()) + 1
            return self.sandwich(self.sum_by(clusters, self.residual)) * (n / (n - 1) if n > 1 else math.nan)

        rater, item, paper = self.rows.rater.codes, self.rows.item.codes, self.rows.paper.codes
        by_rater, by_item, by_paper = map(covariance, (rater, item, paper))
        return [
            by_rater,
            by_item,
            by_paper,
            by_rater + by_item - covariance(cross(rater, item)),
            by_rater + by_paper - covariance(cross(rater, paper)),
        ]


class _Way:
    """One way of grouping the rows into clusters."""

    def __init__(self, fit: Clustered, clusters: Codes) -> None:
        weights, system = fit.sum_by(clusters, fit.weight), fit.rows.system.codes
        self.inverse, self.totals = fit.inverse, weights.sum(axis=0)
        self.counts = np.bincount(weights.indices, minlength=len(self.totals))
        self.products = (weights.T @ weights).toarray()
        cell = cross(clusters, system)
        leverage = np.bincount(cell, fit.weight)[cell] / np.where(self.totals, self.totals, 1)[system]
        scaled = fit.residual / np.sqrt(np.maximum(1 - leverage, 1e-6))
        self.covariance = fit.sandwich(fit.sum_by(clusters, scaled))

    def variance(self, contrast: Floats) -> float:
        return float(contrast @ self.covariance @ contrast)

    def df(self, contrast: Floats) -> float:
        """Return Kish's effective number of clusters, less one."""
        pull = (self.inverse @ contrast) ** 2
        return max(1.0, float((pull @ self.totals) ** 2 / (pull @ self.products @ pull)) - 1)


def share_padding(answers: Codes) -> Floats:
    """Give each share the variance of about one more answer, since a share of 0 or 1 has none of its own."""
    return np.asarray(0.5 / answers**2)


def clustered_means(scores: Scores, *, are_shares: bool = False) -> tuple[Floats, Clustered]:
    """Give each system's plain mean, and its errors."""
    n = np.bincount(scores.system.codes)
    means = np.bincount(scores.system.codes, scores.value) / n
    residual = scores.value - means[scores.system.codes]
    padding = np.diag(share_padding(n)) if are_shares else 0.0
    return means, Clustered(scores, residual, np.ones(len(scores)), np.diag(1 / n), padding=padding)
