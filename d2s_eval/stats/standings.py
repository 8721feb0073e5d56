"""Each system's mean rating, adjusted for the raters and items that it met. Every rating counts."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from d2s_eval.stats.clustered import clustered_means
from d2s_eval.stats.frames import Floats, Scores, cross
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.reml import indicator
from d2s_eval.stats.schema import Mean, Model, Standing, WithinRounds
from d2s_eval.stats.tukey import critical_t, mean_with_interval


def rank_systems(scores: Scores, model: Model, within: WithinRounds | None) -> list[Standing]:
    """List the systems best first, by the model that the verdicts rest on, or by least squares without one."""
    fitted = within["model"] if within else model
    means = fitted.get("means") or (within["means"] if within else penalised_means(scores))
    standings: list[Standing] = [
        {
            "system": row["system"],
            "estimate": row["mean"],
            "raw": raw,
            "ci_low": row["ci_low"],
            "ci_high": row["ci_high"],
        }
        for row, raw in zip(means, np.nanmean(scores.means(scores.item), axis=0), strict=True)
    ]
    if len(scores.rater) == 1:
        standings = over_sources_alone(standings, scores)
    spread = float(np.ptp(scores.value)) or math.inf
    # Rounding keeps tied systems in the order of their names, whatever the last digits of the arithmetic.
    return sorted(standings, key=lambda row: -round((row["estimate"] or 0) / spread, 8))


def over_sources_alone(standings: list[Standing], scores: Scores) -> list[Standing]:
    """Give the standings intervals that take the raters as fixed, for a study with too few of them."""
    errors, unit = clustered_means(scores)[1], np.eye(len(scores.system))
    rows: list[Standing] = []
    for row in standings:
        system = scores.system.names.index(row["system"])
        spread, estimate = errors.over_sources(unit[system]), row["estimate"] or 0
        has_sources = errors.counts(system)[1] >= FEWEST_TO_GENERALISE
        margin = critical_t(2, spread.df) * spread.se if has_sources else math.nan
        rows.append({**row, "ci_low": estimate - margin, "ci_high": estimate + margin})
    return rows


def lowest_first(standings: list[Standing]) -> list[Standing]:
    """Order standings for a question on which lower is better."""
    return sorted(standings, key=lambda row: (round(row["estimate"] or 0, 8), row["system"]))


def _item_penalty(scores: Scores) -> float:
    """Return 1, or less where items explain over nine tenths of the variance. Easy items would else lift a system."""
    item, spare = scores.item.codes, len(scores) - len(scores.item)
    if not spare or not np.ptp(scores.value):
        return 1.0
    within = scores.value - (np.bincount(item, scores.value) / np.bincount(item))[item]
    return float(np.clip(10 * (within @ within) / spare / scores.value.var(), 1e-6, 1))


def penalised_means(scores: Scores) -> list[Mean]:
    """Estimate the means by least squares, with a ridge penalty of 1 on the effects of rater and item.

    This is a mixed model in which raters and items are assumed to vary as much as the residual. It needs no
    fitting, so it serves any design and any size. In a balanced design it gives the plain means.
    """
    k, centre = len(scores.system), scores.value.mean()
    factors = scores.system, scores.rater, scores.item
    design = sparse.hstack([indicator(factor.codes) for factor in factors], format="csr")
    columns = np.arange(design.shape[1])
    ridge = np.repeat([0, 1, _item_penalty(scores)], list(map(len, factors)))
    normal = design.T @ design + sparse.diags_array(ridge)
    preconditioner = sparse.diags_array(1 / normal.diagonal())

    def weights_of(system: int) -> Floats:
        """Return each rating's weight in the system's mean."""
        solution, _ = cg(normal, (columns == system).astype(float), rtol=1e-12, M=preconditioner)
        return np.asarray(design @ solution)

    weights = [weights_of(system) for system in range(k)]
    estimates = centre + np.array([each @ (scores.value - centre) for each in weights])
    residuals = scores.value - estimates[scores.system.codes]
    clusters = scores.rater.codes, scores.source.codes, cross(scores.rater.codes, scores.source.codes)
    fewest = np.minimum(*((scores.counts(each) > 0).sum(axis=0) for each in (scores.rater, scores.source)))
    means = []
    for system, estimate, own, count in zip(scores.system.names, estimates, weights, fewest, strict=True):
        by_rater, by_source, by_both = ((np.bincount(c, own * residuals) ** 2).sum() for c in clusters)
        variance = max(by_rater + by_source - by_both, by_rater, by_source)
        se = math.sqrt(variance * count / (count - 1)) if count >= FEWEST_TO_GENERALISE else math.nan
        means.append(mean_with_interval(system, estimate, se, count - 1))
    return means
