"""A pair's tests from clustered errors: for shares, strengths, and scores that no mixed model is fitted to."""

from dataclasses import replace

import numpy as np

from d2s_eval.stats.clustered import Clustered
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.outcomes import Family
from d2s_eval.stats.pairs import PairErrors
from d2s_eval.stats.schema import Tests


def errors_of(errors: Clustered, pair: tuple[int, int], estimate: float) -> PairErrors:
    unit, (raters, sources) = np.eye(len(errors.inverse)), errors.counts(*pair)
    ratings = int(errors.n_rows[list(pair)].min())
    variances = errors.variances(unit[pair[0]] - unit[pair[1]])
    if variances.padding and abs(estimate) >= 1:
        # Shares of all and none hide how sources differ, so the error is as if one more had gone the other way.
        variances = replace(variances, floor=(2 / (sources + 1)) ** 2)
    return PairErrors(estimate, raters, sources, ratings, variances)


def clustered_tests(errors: PairErrors, family: Family) -> Tests:
    """Test a pair for new raters and sources, and for new raters alone."""
    general = family.test(errors.estimate, errors.general)
    has_raters = errors.n_raters >= FEWEST_TO_GENERALISE
    return {
        "method": "clustered",
        "untested": too_few(errors.n_raters, errors.n_sources) or (None if general else "no_variation"),
        "n_raters": errors.n_raters,
        "n_sources": errors.n_sources,
        "general": general,
        "these": family.test(errors.estimate, errors.variances.over_raters()) if has_raters else None,
    }


def too_few(raters: int, sources: int) -> str | None:
    """Name what a pair has too few of for any test about new raters and sources."""
    if raters < FEWEST_TO_GENERALISE:
        return "too_few_raters"
    return "too_few_sources" if sources < FEWEST_TO_GENERALISE else None


def no_tests(reason: str) -> Tests:
    return {
        "method": "clustered",
        "untested": reason,
        "n_raters": 0,
        "n_sources": 0,
        "general": None,
        "these": None,
    }
