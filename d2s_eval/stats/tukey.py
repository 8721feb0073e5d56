"""Tukey-adjusted tests and intervals.

SciPy's `studentized_range` integrates anew for each value, and takes about 0.1 s for a quantile. Here the
inner integral is tabulated once for each number of systems, which leaves one sum on a fixed grid.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import interpolate, optimize, special

from d2s_eval.stats.schema import Mean, TTest

ALPHA = 0.05
_WIDEST_RANGE = 40.0


def contrast(estimate: float, se: float, df: float, systems: int, families: int = 1) -> TTest:
    """Test one of all the pairs among `systems` means. With two, this is Student's t test.

    Several `families` of such pairs share the level between them, as by Bonferroni.
    """
    margin = critical_t(systems, df, ALPHA / families) * se
    return {
        "estimate": estimate,
        "se": se,
        "df": df,
        "t": estimate / se,
        "p": min(1.0, families * p_value(estimate / se, systems, df)),
        "ci_low": estimate - margin,
        "ci_high": estimate + margin,
    }


def own_error_contrast(estimate: float, se: float, df: float, systems: int, families: int = 1) -> TTest:
    """Test one of all the pairs, where each has a standard error of its own.

    Tukey's test assumes one error for all, and with few df it would err too often here. So the pair's t is
    turned into the normal deviate of the same p value, and that is adjusted.
    """
    margin = -float(special.stdtrit(df, pair_level(systems, ALPHA / families) / 2)) * se
    deviate = -float(special.ndtri(special.stdtr(df, -abs(estimate / se))))
    return {
        "estimate": estimate,
        "se": se,
        "df": df,
        "t": estimate / se,
        "p": min(1.0, families * _normal_p_value(deviate, systems)),
        "ci_low": estimate - margin,
        "ci_high": estimate + margin,
    }


@lru_cache(maxsize=1024)
def pair_level(systems: int, alpha: float = ALPHA) -> float:
    """Return the two-sided level for each pair at which any of all the pairs errs with the chance `alpha`."""
    if systems == 2:
        return alpha
    deviate = optimize.brentq(lambda z: _normal_p_value(z, systems) - alpha, 0, _WIDEST_RANGE / 2)
    return float(2 * special.ndtr(-deviate))


def equivalence_level(systems: int) -> float:
    """Return the level of each one-sided test of equivalence.

    The most pairs lie at the margin when half the systems are that far above the others, so those share the level.
    """
    return ALPHA / (systems * systems // 4)


def _normal_p_value(deviate: float, systems: int) -> float:
    if systems == 2:
        return float(2 * special.ndtr(-deviate))
    return min(1.0, math.exp(_log_range_tail(systems)(min(deviate * math.sqrt(2), _WIDEST_RANGE))))


def mean_with_interval(system: str, mean: float, se: float, df: float) -> Mean:
    """Give a mean its unadjusted 95% interval, which is undefined where `se` is NaN."""
    margin = se if math.isnan(se) else critical_t(2, df) * se
    return {"system": system, "mean": mean, "ci_low": mean - margin, "ci_high": mean + margin}


def p_value(t: float, systems: int, df: float) -> float:
    """Return the chance that the largest of all pairwise t statistics exceeds |t|."""
    if systems == 2:
        return float(2 * special.stdtr(df, -abs(t)))
    # Average over the log of the estimated SD, on a grid around the integrand's peak.
    peak, spread = -0.5 * math.log1p(t * t / df), 7 / math.sqrt(df)
    log_sd, step = np.linspace(peak - spread - 25 / df, peak + spread, 600, retstep=True)
    half = df / 2
    log_density = math.log(2) + half * (math.log(half) + 2 * log_sd - np.exp(2 * log_sd)) - math.lgamma(half)
    ranges = np.minimum(abs(t) * math.sqrt(2) * np.exp(log_sd), _WIDEST_RANGE)
    return min(1.0, float(np.exp(log_density + _log_range_tail(systems)(ranges)).sum() * step))


@lru_cache(maxsize=1024)
def critical_t(systems: int, df: float, alpha: float = ALPHA) -> float:
    unadjusted = float(special.stdtrit(df, 1 - alpha / 2))
    if systems == 2:
        return unadjusted
    bonferroni = special.stdtrit(df, 1 - alpha / (systems * (systems - 1)))
    return float(optimize.brentq(lambda t: p_value(t, systems, df) - alpha, unadjusted, bonferroni))


@lru_cache
def _log_range_tail(count: int) -> interpolate.CubicSpline:
    """Tabulate the log of the chance that the range of `count` standard normal values exceeds a width."""
    widths = np.concatenate([np.arange(0, 8, 0.025), np.linspace(8, _WIDEST_RANGE, 161)])
    offsets, step = np.linspace(-8, 8, 129, retstep=True)
    largest = widths[:, None] / 2 + offsets
    below = special.ndtr(largest)
    out_of_reach = np.minimum(special.ndtr(largest - widths[:, None]) / below, 1 - 1e-16)
    any_out_of_reach = -np.expm1((count - 1) * np.log1p(-out_of_reach))
    density = count * np.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi) * below ** (count - 1)
    return interpolate.CubicSpline(widths, np.log((density * any_out_of_reach).sum(axis=1) * step))
