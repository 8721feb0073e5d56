"""The D2S paper's method: a repeated-measures ANOVA on each rater's mean for each system.

It treats raters as a sample and items as fixed. Values equal those of R's afex and emmeans.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import linalg, special

from d2s_eval.stats.frames import Floats, Scores
from d2s_eval.stats.results import Result
from d2s_eval.stats.tukey import ALPHA, contrast, critical_t


def analyze_rater_means(scores: Scores) -> Result:
    """Drop the raters who lack a system, and analyse the others."""
    everyone = scores.means(scores.rater)
    complete = ~np.isnan(everyone).any(axis=1)
    means, systems = everyone[complete], scores.system.names
    raters = np.array(scores.rater.names, dtype=object)
    result: Result = {
        "n": len(means),
        "n_dropped": len(everyone) - len(means),
        "dropped": raters[~complete],
        "rater_means": {
            rater: dict(zip(systems, row, strict=True))
            for rater, row in zip(raters[complete], means.tolist(), strict=True)
        },
    }
    if min(means.shape) < 2:
        return result | {"means": [], "anova": {"status": "too_few_raters_or_systems"}, "friedman": None}
    return result | {
        "means": _describe(means, systems),
        "anova": _anova(means, systems),
        "friedman": _friedman(means),
    }


def paired_contrast(first: Floats, second: Floats, systems: int) -> Result | None:
    """A Tukey-adjusted paired t test; None where the differences do not vary."""
    differences = first - second
    if len(differences) < 2 or _is_rounding_noise(differences - differences.mean(), first):
        return None
    se = differences.std(ddof=1) / math.sqrt(len(differences))
    return contrast(differences.mean(), se, len(differences) - 1, systems)


def _is_rounding_noise(residuals: Floats, values: Floats) -> bool:
    return bool(np.abs(residuals).max() <= 1e-12 * np.abs(values).max())


def _describe(means: Floats, systems: Sequence[str]) -> list[Result]:
    n, k = means.shape
    margin = critical_t(2, n - 1) / math.sqrt(n)
    between = means.std(axis=0, ddof=1)
    within = (means - means.mean(axis=1, keepdims=True)).std(axis=0, ddof=1) * math.sqrt(k / (k - 1))
    return [
        {
            "system": system,
            "mean": mean,
            "sd": sd,
            "ci_low": mean - margin * sd,
            "ci_high": mean + margin * sd,
            "morey_ci_low": mean - margin * within_sd,
            "morey_ci_high": mean + margin * within_sd,
        }
        for system, mean, sd, within_sd in zip(systems, means.mean(axis=0), between, within, strict=True)
    ]


def _anova(means: Floats, systems: Sequence[str]) -> Result:
    n, k = means.shape
    by_system = means.mean(axis=0)
    residuals = means - by_system - means.mean(axis=1, keepdims=True) + means.mean()
    if _is_rounding_noise(residuals, means):
        return {"status": "zero_error_variance"}
    ss_system, ss_error = n * k * by_system.var(), (residuals**2).sum()
    df1, df2 = k - 1, (n - 1) * (k - 1)
    f = (ss_system / df1) / (ss_error / df2)
    sphericity = _sphericity(residuals)

    def corrected(epsilon: float) -> Result:
        return {
            "df1": df1 * epsilon,
            "df2": df2 * epsilon,
            "p": special.fdtrc(df1 * epsilon, df2 * epsilon, f),
        }

    pairs = list(combinations(range(k), 2))
    pooled_se = math.sqrt(2 * ss_error / df2 / n)
    pooled = [contrast(by_system[a] - by_system[b], pooled_se, df2, k) for a, b in pairs]
    unpooled = [paired_contrast(means[:, a], means[:, b], k) for a, b in pairs]

    def named(tests: Sequence[Result | None]) -> list[Result]:
        return [{"a": systems[a], "b": systems[b], **t} for (a, b), t in zip(pairs, tests, strict=True) if t]

    return sphericity | {
        "F": f,
        "ss_system": ss_system,
        "ss_error": ss_error,
        "uncorrected": corrected(1),
        "gg": corrected(sphericity["epsilon"]["gg"]),
        "hf": corrected(sphericity["epsilon"]["hf"]),
        "partial_eta_squared": ss_system / (ss_system + ss_error),
        "generalized_eta_squared": ss_system / (means.size * means.var()),
        "tukey": named(pooled),
        "tukey_unpooled": None if sphericity["status"] == "singular_covariance" else named(unpooled),
    }


def _sphericity(residuals: Floats) -> Result:
    n, k = residuals.shape
    d = k - 1
    contrasts = residuals @ linalg.helmert(k).T
    eigenvalues = np.linalg.eigvalsh(contrasts.T @ contrasts)
    gg = eigenvalues.sum() ** 2 / (d * (eigenvalues**2).sum())
    w = p = hf = math.nan
    if k == 2:
        status, needed, gg, hf = "two_systems", False, 1.0, 1.0
    elif eigenvalues[0] < 1e-9 * eigenvalues[-1]:
        status, needed = "singular_covariance", None
    else:
        log_w = min(0.0, np.log(eigenvalues / eigenvalues.mean()).sum())
        w, p = math.exp(log_w), _mauchly_p(log_w, n, k)
        status, needed = "ok", p < ALPHA
        room = n - 1 - d * gg
        hf = (n * d * gg - 2) / (d * room) if room > 1e-12 else math.inf
    return {
        "status": status,
        "mauchly": {"W": w, "p": p},
        "gg_needed": needed,
        "epsilon": {"gg": gg, "hf": np.minimum(hf, 1), "hf_uncapped": hf},
    }


def _mauchly_p(log_w: float, n: int, k: int) -> float:
    """Box's two-term chi-squared approximation, with the second term as R weights it."""
    d = k - 1
    scaled_df = n - 1 - (2 * d * d + d + 2) / (6 * d)
    weight = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d * d + 3 * k + 2) / (288 * (d * scaled_df) ** 2)
    df = d * (d + 1) / 2 - 1
    first, second = special.chdtrc([df, df + 4], -scaled_df * log_w)
    return min(1.0, float(first + weight * (second - first)))


def _friedman(means: Floats) -> Result:
    n, k = means.shape
    # Rounding keeps equal means tied whatever the order in which their scores were added.
    ranks = pd.DataFrame(means.round(10)).rank(axis=1).to_numpy() - (k + 1) / 2
    spread = (ranks**2).sum()
    chi2 = (k - 1) * (ranks.sum(axis=0) ** 2).sum() / spread if spread else math.nan
    return {"chi2": chi2, "df": k - 1, "p": special.chdtrc(k - 1, chi2), "kendall_w": chi2 / (n * (k - 1))}
