"""Verdicts from clustered errors, for shares and Bradley-Terry strengths.

They follow the rules of `verdicts.py`: at least three raters and three sources, adjustment for all pairs, and
nothing claimed against the standings. One thing is added. Where raters are fewer than sources, a difference that
fails for new raters is tested for these raters on new sources, and can be `these_only` with `fixed` raters.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from d2s_eval.stats.clustered import Clustered, Spread
from d2s_eval.stats.frames import Scores
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.schema import Decision, Estimate, TStatistic
from d2s_eval.stats.tukey import ALPHA, contrast


@dataclass(frozen=True)
class Family:
    """What a test is adjusted for: all pairs of `systems`, on each of `options` options."""

    systems: int
    options: int = 1

    def test(self, estimate: float, spread: Spread) -> TStatistic | None:
        if not spread.se > 0:
            return None
        test = contrast(estimate, spread.se, spread.df, self.systems, self.options)
        return {
            "estimate": estimate,
            "df": test["df"],
            "t": test["t"],
            "p": test["p"],
            "ci_low": test["ci_low"],
            "ci_high": test["ci_high"],
        }


def judge_clustered(
    errors: Clustered, pair: tuple[int, int], estimate: float, overall: float, family: Family
) -> Decision:
    """Judge a pair for new raters and sources, and for new raters alone. `overall` is its gap in the standings."""
    unit = np.eye(len(errors.inverse))
    gap, (raters, sources) = unit[pair[0]] - unit[pair[1]], errors.counts(*pair)
    general = these = untested = None
    if raters < FEWEST_TO_GENERALISE:
        untested = "too_few_raters"
    else:
        these = family.test(estimate, errors.over_raters(gap))
        if sources < FEWEST_TO_GENERALISE:
            untested = "too_few_sources"
        elif (general := family.test(estimate, errors.over_both(gap))) is None:
            untested = "no_variation"
    if estimate * overall <= 0 and (_is_significant(general) or _is_significant(these)):
        general, these, untested = None, None, "contradicted"
    return {
        "outcome": "holds"
        if _is_significant(general)
        else "these_only"
        if _is_significant(these)
        else "not_shown",
        "untested": untested,
        "estimate": estimate,
        "n_raters": raters,
        "n_sources": sources,
        "general": general,
        "these": these,
    }


def wants_fixed_raters(decision: Decision) -> bool:
    """Say whether a pair without a finding has enough sources, and more of them than raters."""
    return (
        decision["outcome"] == "not_shown"
        and decision["untested"] != "contradicted"
        and decision["n_sources"] >= max(FEWEST_TO_GENERALISE, decision["n_raters"] + 1)
    )


def fix_raters(decision: Decision, test: TStatistic | None, overall: float) -> None:
    """Put the test for these raters on new sources in the verdict, if it finds the difference or is the only one."""
    if test is None or (_is_significant(test) and test["estimate"] * overall <= 0):
        return
    if _is_significant(test):
        decision["outcome"], decision["estimate"] = "these_only", test["estimate"]
    if _is_significant(test) or decision["these"] is None:
        decision["these"], decision["fixed"] = test, "raters"


class WithinRaters:
    """Least squares with fixed effects of rater and system, and errors clustered by source."""

    def __init__(self, scores: Scores, *, are_shares: bool = False) -> None:
        rater, system, counts = scores.rater.codes, scores.system.codes, scores.counts(scores.rater)
        sizes, self.totals = counts.sum(axis=1), counts.sum(axis=0)
        mix = counts / sizes[:, None]
        self.information = np.diag(self.totals) - counts.T @ mix
        inverse = np.linalg.pinv(self.information, rtol=1e-10, hermitian=True)
        self.identified = inverse @ self.information
        centred = scores.value - (np.bincount(rater, scores.value) / sizes)[rater]
        self.effects = inverse @ np.bincount(system, centred)
        residual = centred - self.effects[system] + (mix @ self.effects)[rater]
        by_rater = sparse.csr_array((residual, (scores.source.codes, rater)))
        influence = (scores.sums(scores.source, residual) - by_rater @ mix) @ inverse
        spare = len(scores) - len(sizes) - len(self.totals) + 1
        self.covariance = influence.T @ influence * (len(scores) / spare if spare > 0 else math.nan)
        if are_shares:
            self.covariance += np.diag(0.5 / self.totals**2)

    def test(self, pair: tuple[int, int], sources: int, family: Family) -> TStatistic | None:
        """Test a pair, or return None where no chain of raters links its two systems."""
        unit = np.eye(len(self.effects))
        gap = unit[pair[0]] - unit[pair[1]]
        variance = gap @ self.covariance @ gap * sources / (sources - 1)
        if not np.allclose(self.identified @ gap, gap) or not variance > 1e-20:
            return None
        return family.test(float(gap @ self.effects), Spread(math.sqrt(variance), sources - 1))


def _is_significant(test: Estimate | None) -> bool:
    return test is not None and test["p"] < ALPHA
