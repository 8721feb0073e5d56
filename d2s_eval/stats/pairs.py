"""Each pair's difference in mean score, with errors for new items, and for new items and new raters.

The estimate is a weighted sum of the ratings, and its errors are clustered by source (paper, or else item) and
by rater. Each pair has errors of its own, so an erratic system flatters no other. Nothing is fitted by iteration
over variances, so any design serves, and the time grows linearly with the ratings.

Where every rater rates every output, the test for the panel is the paired t test over sources.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import cg

from d2s_eval.stats.clustered import Spread, Variances, share_padding
from d2s_eval.stats.frames import Codes, Floats, Scores, cross
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE, MOST_SCALE_POINTS
from d2s_eval.stats.reml import indicator

# The assumed correlation between two ratings of one output. It sets only their weight, and so only the precision.
_SHARED_BY_REPEATS = 0.5


@dataclass(frozen=True)
class PairErrors:
    """System `a` minus system `b`. A spread is None with under three of its clusters, or without any variation."""

    estimate: float
    n_raters: int
    n_sources: int
    n_ratings: int  # Each count is that of whichever system has fewer.
    variances: Variances
    raters_link: bool = True  # A chain of raters links the two, so their gap is not one between raters.
    unseen: float = 0.0  # The error that rare, extreme answers would add, which a sample may have missed.

    @property
    def panel(self) -> Spread | None:
        """Return the error for new sources, rated by the same raters."""
        spread = self.variances.over_sources()
        return spread if self.raters_link and self.n_sources >= FEWEST_TO_GENERALISE and spread.se else None

    @property
    def general(self) -> Spread | None:
        """Return the error for new sources and new raters."""
        spread = self.variances.two_way()
        return spread if min(self.n_raters, self.n_sources) >= FEWEST_TO_GENERALISE and spread.se else None

    def for_equivalence(self, spread: Spread) -> Spread:
        """Widen an error for unseen failures. A sample that lacks them understates both the gap and its error."""
        return Spread(math.hypot(spread.se, self.unseen), spread.df)


Pairs = dict[tuple[str, str], PairErrors]


def pair_errors(scores: Scores, *, are_shares: bool = False) -> Pairs:
    """Estimate every pair, keyed by its two names in sorted order."""
    scores = scores.averaged()
    names = scores.system.names
    if len(names) < 2:
        return {}
    repeats = np.bincount(outputs := scores.outputs)[outputs]
    weight = 1 / (1 + _SHARED_BY_REPEATS * (repeats - 1))
    rounds = scores.rounds
    fit = _within_rounds(scores, weight, rounds) if _rounds_link(scores, rounds) else _crossed(scores, weight)
    clusters = scores.rater.codes, scores.source.codes, cross(scores.rater.codes, scores.source.codes)
    seen, present = (scores.counts(factor) > 0 for factor in (scores.rater, scores.source))
    raters, sources, ratings = seen.sum(axis=0), present.sum(axis=0), np.bincount(scores.system.codes)
    linked = csgraph.connected_components(seen.T @ seen)[1]
    padding = share_padding(ratings) if are_shares else np.zeros(len(names))
    unseen = _lopsidedness(scores, are_shares) / np.bincount(scores.system.codes, 1 / repeats)
    rounding = (1e-9 * np.abs(scores.value).max()) ** 2
    pairs: Pairs = {}
    for a, b in combinations(range(len(names)), 2):
        share = fit.shares[a] - fit.shares[b]
        information = share * share / weight
        (by_rater, rater_df), (by_source, source_df), (by_both, _) = (
            _sandwich(codes, share * residual, information, rounding)
            for codes, residual in zip(clusters, fit.residuals, strict=True)
        )
        pairs[names[a], names[b]] = PairErrors(
            estimate=float(fit.effects[a] - fit.effects[b]),
            n_raters=int(min(raters[a], raters[b])),
            n_sources=int(min(sources[a], sources[b])),
            n_ratings=int(min(ratings[a], ratings[b])),
            variances=Variances(
                by_rater, by_source, by_both, rater_df, source_df, 0, padding[a] + padding[b]
            ),
            raters_link=bool(linked[a] == linked[b]),
            unseen=math.hypot(unseen[a], unseen[b]),
        )
    return pairs


def _lopsidedness(scores: Scores, are_shares: bool) -> Floats:
    """Say how much further each system's mean lies from one end of the scale than from the other.

    That is the size of a failure at the ceiling, and nothing in the middle. The ends come from the scores alone, so
    that an export gives the study's own verdicts. Scores that could be Likert's are taken to reach down to 1.
    """
    low, high = (0, 1) if are_shares else (scores.value.min(), scores.value.max())
    if high <= MOST_SCALE_POINTS:
        low = min(low, 1)
    means = np.bincount(scores.system.codes, scores.value) / np.bincount(scores.system.codes)
    return np.asarray(np.abs(2 * means - low - high))


@dataclass(frozen=True)
class _Fit:
    effects: Floats
    shares: Floats  # Each rating's weight (across) in each system's effect (down).
    residuals: tuple[Floats, Floats, Floats]  # To be clustered by rater, by source and by both.


def _rounds_link(scores: Scores, rounds: Codes) -> bool:
    """Say whether most rounds show several systems, and chains of meetings link them all."""
    if (np.bincount(rounds) > 1).mean() <= 0.5:
        return False
    shown = indicator(rounds).T @ indicator(scores.system.codes)
    return bool(csgraph.connected_components((shown.T @ shown).toarray())[0] == 1)


def _within_rounds(scores: Scores, weight: Floats, rounds: Codes) -> _Fit:
    """Compare systems within rounds, where a harsh rater and a hard item cancel."""
    totals, system = np.bincount(rounds, weight), scores.system.codes

    def centred(values: Floats) -> Floats:
        return np.asarray(values - (np.bincount(rounds, weight * values) / totals)[rounds])

    columns = np.array([weight * centred(system == each) for each in range(len(scores.system))])
    shares = _shares(columns, system)
    effects = shares @ scores.value
    residual = centred(scores.value - effects[system])
    return _Fit(effects, shares, (residual, residual, residual))


def _crossed(scores: Scores, weight: Floats) -> _Fit:
    """Allow for raters and items by an effect of each, under a ridge penalty that serves unlinked designs too.

    Items go without the penalty where shared ones link all the systems, so that a system gains nothing from easy
    items of its own.
    """
    rater, item, system = scores.rater.codes, scores.item.codes, scores.system.codes
    design = sparse.hstack([indicator(rater), indicator(item)], format="csr")
    rated = (scores.counts(scores.item) > 0).astype(float)
    items_link = csgraph.connected_components(rated.T @ rated >= FEWEST_TO_GENERALISE)[0] == 1
    ridge = np.repeat([1.0, 0.0 if items_link else 1.0], [len(scores.rater), len(scores.item)])
    normal = (design.T @ (design * weight[:, None]) + sparse.diags_array(ridge)).tocsr()
    preconditioner = sparse.diags_array(1 / normal.diagonal())

    def fitted(values: Floats) -> Floats:
        return np.asarray(cg(normal, design.T @ (weight * values), rtol=1e-11, M=preconditioner)[0])

    marks = (system == each for each in range(len(scores.system)))
    shares = _shares(np.array([weight * (mark - design @ fitted(mark)) for mark in marks]), system)
    centred = scores.value - scores.value.mean()
    effects = shares @ centred
    residual = centred - effects[system]
    of_raters, of_items = np.split(fitted(residual), [len(scores.rater)])

    def from_others(own: Codes, left_out: Codes, values: Floats) -> Floats:
        """Estimate an effect without the row's own cluster, whose residual it would otherwise absorb."""
        cell = cross(own, left_out)
        total, size = (
            np.bincount(own, each)[own] - np.bincount(cell, each)[cell] for each in (weight * values, weight)
        )
        return np.asarray(total / (size + 1))

    harshness = from_others(rater, scores.source.codes, residual - of_items[item])
    difficulty = from_others(item, rater, residual - of_raters[rater])
    return _Fit(
        effects, shares, (residual - difficulty, residual - harshness, residual - difficulty - harshness)
    )


def _shares(columns: Floats, system: Codes) -> Floats:
    information = np.array([np.bincount(system, column) for column in columns])
    return np.asarray(np.linalg.pinv(information, rtol=1e-8, hermitian=True) @ columns)


def _sandwich(
    clusters: Codes, influence: Floats, information: Floats, rounding: float
) -> tuple[float, float]:
    """Return the clustered variance, with each cluster scaled by its leverage, and Kish's df."""
    leverage = np.bincount(clusters, information) / information.sum()
    variance = float((np.bincount(clusters, influence) ** 2 / np.maximum(1 - leverage, 1e-6)).sum())
    is_real = variance > rounding and math.isfinite(variance)
    return variance if is_real else 0.0, max(1.0, 1 / float(leverage @ leverage) - 1)
