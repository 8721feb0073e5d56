"""The mixed model: rater, paper and item effects, each also crossed with system.

Fitted by REML, with Satterthwaite's degrees of freedom. Values equal those of R's lmerTest and emmeans.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
from scipy import special
from threadpoolctl import ThreadpoolController

from d2s_eval.stats.frames import Codes, Factor, Floats, Scores, cross
from d2s_eval.stats.limits import MAX_EFFECTS, MAX_RATINGS
from d2s_eval.stats.moments import moment_variances
from d2s_eval.stats.reml import ZERO, Criterion, NoConvergence, Point
from d2s_eval.stats.schema import Coefficient, Contrast, DroppedTerm, Mean, Model, Omnibus, TTest
from d2s_eval.stats.tukey import contrast, mean_with_interval

_BOUNDARY = 1e-8  # lme4 calls a fit singular below this variance ratio.
_BLAS = ThreadpoolController()


def fit_mixed_model(scores: Scores, *, within_rounds: bool = False) -> Model:
    """Fit every term that the design can tell apart. Only a result with the status `ok` has tests and means.

    With `within_rounds`, a fixed effect of round takes the place of the rater, paper and item intercepts.
    Chains of meetings must then link all the systems.
    """
    if len(scores.system) < 2 or len(scores.rater) < 2:
        return {"status": "too_few_raters_or_systems"}
    families = _families(scores)
    if within_rounds:
        families = [{name: codes for name, codes in each.items() if _is_crossed(name)} for each in families]
    terms, dropped = _estimable_terms(scores, families)
    model = _fit(scores, families, terms, dropped, within_rounds)
    if model["status"] == "failed":
        # When just a few outputs were rated twice and those scores happen to agree, the residual variance
        # goes to zero. Without the term that only they separate from it, the model is as good as the same.
        finest = max(terms, key=lambda name: _levels(terms[name]))
        if _levels(terms.pop(finest)) >= 0.9 * len(scores):
            dropped.append({"term": finest, "same_as": "Residual"})
            return _fit(scores, families, terms, dropped, within_rounds)
    return model


def _families(scores: Scores) -> list[dict[str, Codes]]:
    factors = {"rater": scores.rater, "paper": scores.paper, "item": scores.item}
    if not scores.has_papers:
        del factors["paper"]
    return [
        {name: factor.codes, f"{name}:system": cross(factor.codes, scores.system.codes)}
        for name, factor in factors.items()
    ]


def _fit(
    scores: Scores,
    families: Sequence[dict[str, Codes]],
    terms: dict[str, Codes],
    dropped: list[DroppedTerm],
    within_rounds: bool,
) -> Model:
    def size(family: dict[str, Codes]) -> int:
        return sum(_levels(codes) for name, codes in family.items() if name in terms)

    if not terms or (within_rounds and len(scores) < _levels(scores.rounds) + len(scores.system)):
        return {"status": "too_few_ratings"}
    absorbed = (
        {"round": scores.rounds, "rating": np.arange(len(scores))}
        if within_rounds
        else max(families, key=size)
    )
    effects = sum(map(size, families)) - size(absorbed)
    if len(scores) > MAX_RATINGS or effects > MAX_EFFECTS:
        # The moments have no effect of round, so they need the intercepts that it replaces.
        terms, dropped = _estimable_terms(scores, _families(scores)) if within_rounds else (terms, dropped)
        rough = moment_variances(scores, terms)
        return {"status": "clustered_instead", "dropped_terms": dropped, "variances": rough}

    centre = scores.value.mean()
    criterion = Criterion(
        scores.value - centre, scores.system.codes, terms, absorbed, fixed_groups=within_rounds
    )
    try:
        # NumPy and SciPy each bring a pool of BLAS threads, and the two fight over the cores.
        with _BLAS.limit(limits=1, user_api="blas"):
            best = _lowest_minimum(criterion, terms, len(scores.system))
            inference = _Satterthwaite(criterion, best)
    except NoConvergence:
        return {"status": "failed"}
    variances = np.where(best.ratios > 2 * ZERO, best.ratios, 0) * best.residual_variance
    fixed = "score ~ system + round" if within_rounds else "score ~ system"
    model: Model = {
        "status": "ok",
        "formula": " + ".join([fixed, *(f"(1|{name})" for name in sorted(terms, key=_is_crossed))]),
        "dropped_terms": dropped,
        "variances": {**dict(zip(terms, variances, strict=True)), "Residual": best.residual_variance},
        "reml_criterion": best.criterion,
        "singular": best.ratios.min() < _BOUNDARY,
        "omnibus": _omnibus(inference, best.means, scores.system),
        "contrasts": _contrasts(inference, best.means, scores.system.names),
        "means": _means(inference, best.means, scores, within_rounds),
    }
    if not within_rounds:
        model["reference"] = scores.system.names[0]
        model["fixed"] = _coefficients(inference, best.means + centre, scores.system.names)
    return model


def _lowest_minimum(criterion: Criterion, terms: dict[str, Codes], systems: int) -> Point:
    """Minimise the criterion, from a second start too where it may have two minima.

    If systems met different papers (or items, or raters), a large spread can be read either as the papers'
    own or as their interaction with system. The second start tries the first reading.
    """
    best, names = criterion.minimum(), list(terms)
    for main, name in enumerate(names):
        if (interaction := f"{name}:system") in terms:
            crossed = names.index(interaction)
            is_incomplete = _levels(terms[interaction]) < systems * _levels(terms[name])
            if is_incomplete and best.ratios[crossed] > max(1, best.ratios[main]):
                start = best.ratios.copy()
                start[[main, crossed]] = start[main] + start[crossed], 0.2
                with suppress(NoConvergence):
                    best = min(best, criterion.minimum(start), key=lambda point: point.criterion)
    return best


def _is_crossed(term: str) -> bool:
    return term.endswith(":system")


def _levels(codes: Codes) -> int:
    return int(codes.max()) + 1


def _estimable_terms(
    scores: Scores, families: Sequence[dict[str, Codes]]
) -> tuple[dict[str, Codes], list[DroppedTerm]]:
    """Drop each term that groups the ratings exactly as something else does, which then carries it."""
    taken = {"Residual": np.arange(len(scores))}
    dropped: list[DroppedTerm] = []
    for family in families:
        for name, codes in family.items():
            twins = (
                other
                for other, its_codes in taken.items()
                if _levels(codes) == _levels(its_codes) == _levels(cross(codes, its_codes))
            )
            if _levels(cross(codes, scores.system.codes)) == len(scores.system):
                dropped.append({"term": name, "same_as": "system"})
            elif twin := next(twins, None):
                dropped.append({"term": name, "same_as": twin})
            else:
                taken[name] = codes
    del taken["Residual"]
    return taken, dropped


class _Satterthwaite:
    """Standard errors and degrees of freedom of weighted sums of the system means."""

    def __init__(self, criterion: Criterion, best: Point) -> None:
        self.covariance, self.residual_df = best.covariance, criterion.residual_df
        # A variance at zero counts as known, as in lmerTest.
        free = np.flatnonzero(best.ratios > _BOUNDARY)
        hessian = np.empty((len(free), len(free)))
        self.slopes = np.empty((len(free), *best.covariance.shape))
        unit, step = best.ratios + 0.01, 1e-5
        for row, term in enumerate(free):
            nudged = criterion(best.ratios + step * unit * (np.arange(len(unit)) == term))
            hessian[row] = ((nudged.gradient - best.gradient) * unit)[free] / step
            self.slopes[row] = (nudged.covariance - best.covariance) / step
        values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
        self.inverse_root = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])

    def se_and_df(self, weights: Floats) -> tuple[float, float]:
        variance = weights @ self.covariance @ weights
        relative_slopes = self.slopes @ weights @ weights / variance
        uncertainty = 1 / self.residual_df + ((relative_slopes @ self.inverse_root) ** 2).sum()
        # On a handful of ratings the approximation can fall below 1, which no sum of squares has.
        return math.sqrt(variance), max(1.0, 1 / uncertainty)

    def test(self, weights: Floats, means: Floats, family: int = 2) -> TTest:
        return contrast(float(weights @ means), *self.se_and_df(weights), family)


def _means(inference: _Satterthwaite, fitted: Floats, scores: Scores, within_rounds: bool) -> list[Mean]:
    """Give the estimated marginal means.

    Fixed rounds leave only differences to estimate, so their level is that of the ratings, and an interval is
    for the distance from the systems' average.
    """
    k = len(scores.system)
    weights, level = np.eye(k), scores.value.mean()
    if within_rounds:
        weights, level = weights - 1 / k, level - fitted[scores.system.codes].mean()
    return [
        mean_with_interval(system, level + mean, *inference.se_and_df(row))
        for system, mean, row in zip(scores.system.names, fitted, weights, strict=True)
    ]


def _coefficients(inference: _Satterthwaite, means: Floats, systems: Sequence[str]) -> list[Coefficient]:
    first, *others = np.eye(len(systems))
    terms = zip(["(Intercept)", *systems[1:]], [first, *(other - first for other in others)], strict=True)
    return [{"term": term, **inference.test(weights, means)} for term, weights in terms]


def _contrasts(inference: _Satterthwaite, means: Floats, systems: Sequence[str]) -> list[Contrast]:
    unit = np.eye(len(systems))
    return [
        {"a": systems[a], "b": systems[b], **inference.test(unit[a] - unit[b], means, len(systems))}
        for a, b in combinations(range(len(systems)), 2)
    ]


def _omnibus(inference: _Satterthwaite, means: Floats, system: Factor) -> Omnibus:
    k = len(system)
    unit = np.eye(k)
    # Fai and Cornelius's omnibus test pools independent contrasts. Its df depend a little on the basis, so
    # this is lmerTest's: each system against the first and the later ones, weighted by their ratings.
    others = (np.triu(np.ones((k, k)), 1) + unit[0])[1:] * np.bincount(system.codes)
    basis = unit[1:] - others / others.sum(axis=1, keepdims=True)
    rotation = np.linalg.eigh(basis @ inference.covariance @ basis.T).eigenvectors
    parts = [inference.test(weights, means) for weights in rotation.T @ basis]
    f, dfs = float(np.mean([part["t"] ** 2 for part in parts])), np.array([part["df"] for part in parts])
    if np.ptp(dfs) < 1e-4:
        df2 = dfs.mean()
    elif dfs.min() <= 2:
        df2 = 2
    else:
        expected = (dfs / (dfs - 2)).sum()
        df2 = 2 * expected / (expected - (k - 1))
    return {"F": f, "df1": k - 1, "df2": df2, "p": special.fdtrc(k - 1, df2, f)}
