"""The D2S paper's method: a repeated-measures ANOVA on each rater's mean for each system.

It treats raters as a sample and items as fixed. pingouin computes the tests, and Tukey's HSD is ours, since
pingouin's is between subjects. Values equal those of R's afex and emmeans.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from d2s_eval.stats.frames import Floats, Scores
from d2s_eval.stats.schema import Anova, Contrast, Friedman, FTest, PaperMethod, RaterMean, TTest
from d2s_eval.stats.tukey import ALPHA, contrast, critical_t

_COLUMNS = {"dv": "score", "within": "system", "subject": "rater"}


def analyze_rater_means(scores: Scores, *, subsets: bool = False) -> PaperMethod:
    """Analyse the raters who rated every system, and name the others.

    The method gives no numbers where it does not apply: if rounds show `subsets`, or most raters lack a system.
    """
    everyone = scores.means(scores.rater)
    complete = ~np.isnan(everyone).any(axis=1)
    means, systems = everyone[complete], scores.system.names
    raters = np.array(scores.rater.names, dtype=object)
    result: PaperMethod = {
        "n": len(means),
        "n_dropped": len(everyone) - len(means),
        "dropped": raters[~complete].tolist(),
        "rater_means": {},
        "means": [],
        "anova": {"status": "too_few_raters_or_systems"},
        "friedman": None,
    }
    if subsets or result["n_dropped"] > result["n"]:
        result["anova"]["status"] = "rounds_show_subsets" if subsets else "most_raters_dropped"
        return result
    result["rater_means"] = {
        rater: dict(zip(systems, row, strict=True))
        for rater, row in zip(raters[complete], means.tolist(), strict=True)
    }
    if min(means.shape) > 1:
        result["means"] = _describe(means, systems)
        result["anova"] = _anova(means, systems)
        result["friedman"] = _friedman(means)
    return result


def has_no_error_variance(scores: Scores) -> bool:
    """Say whether most raters rated every system, and all of those show exactly the same differences."""
    everyone = scores.means(scores.rater)
    means = everyone[~np.isnan(everyone).any(axis=1)]
    if min(means.shape) < 2 or 2 * len(means) <= len(everyone):
        return False
    return _is_rounding_noise(_residuals(means), means)


def paired_contrast(first: Floats, second: Floats, systems: int) -> TTest | None:
    """Run a Tukey-adjusted paired t test, or return None where the differences do not vary."""
    differences = first - second
    if len(differences) < 2 or _is_rounding_noise(differences - differences.mean(), first):
        return None
    se = differences.std(ddof=1) / math.sqrt(len(differences))
    return contrast(differences.mean(), se, len(differences) - 1, systems)


def _residuals(means: Floats) -> Floats:
    return np.asarray(means - means.mean(axis=0) - means.mean(axis=1, keepdims=True) + means.mean())


def _is_rounding_noise(residuals: Floats, values: Floats) -> bool:
    return bool(np.abs(residuals).max() <= 1e-12 * np.abs(values).max())


def _describe(means: Floats, systems: Sequence[str]) -> list[RaterMean]:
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


@contextmanager
def _pingouin() -> Iterator[Any]:
    """Yield pingouin with its rounding off, since a notebook may have turned that on for its own tables."""
    import pingouin  # Imported here, since it loads matplotlib, seaborn and scikit-learn.

    rounding, pingouin.options["round"] = pingouin.options["round"], None
    try:
        # A singular covariance makes pingouin divide by zero, in tests that we then do not use.
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The inplace keyword", module="pingouin")
            yield pingouin
    finally:
        pingouin.options["round"] = rounding


def _long(means: Floats) -> pd.DataFrame:
    """Lay the means out in long form, since pingouin takes no wide table of two raters."""
    rater, system = np.indices(means.shape).reshape(2, -1)
    return pd.DataFrame({"rater": rater, "system": system, "score": means.ravel()})


def _anova(means: Floats, systems: Sequence[str]) -> Anova:
    n, k = means.shape
    if _is_rounding_noise(_residuals(means), means):
        return {"status": "zero_error_variance"}
    # pingouin raises ZeroDivisionError on 2 raters and 3 systems. Giving it each rater twice changes no ratio
    # of sums of squares, and F is scaled back to the true degrees of freedom.
    copies = 2 if (n, k) == (2, 3) else 1
    with _pingouin() as pingouin:
        long = _long(np.tile(means, (copies, 1)))
        table = pingouin.rm_anova(long, **_COLUMNS, correction=False, detailed=True, effsize="ng2")
    df1, df2 = k - 1, (n - 1) * (k - 1)
    (ss_system, ss_error), f = table["SS"] / copies, table["F"][0] * (df2 / table["DF"][1])
    result = _sphericity(means, gg=table["eps"][0])

    def corrected(epsilon: float) -> FTest:
        return {
            "df1": df1 * epsilon,
            "df2": df2 * epsilon,
            "p": special.fdtrc(df1 * epsilon, df2 * epsilon, f),
        }

    pairs, by_system = list(combinations(range(k), 2)), means.mean(axis=0)
    pooled_se = math.sqrt(2 * ss_error / df2 / n)
    pooled = [contrast(by_system[a] - by_system[b], pooled_se, df2, k) for a, b in pairs]
    unpooled = [paired_contrast(means[:, a], means[:, b], k) for a, b in pairs]

    def named(tests: Sequence[TTest | None]) -> list[Contrast]:
        return [{"a": systems[a], "b": systems[b], **t} for (a, b), t in zip(pairs, tests, strict=True) if t]

    return {
        **result,
        "F": f,
        "ss_system": ss_system,
        "ss_error": ss_error,
        "uncorrected": corrected(1),
        "gg": corrected(result["epsilon"]["gg"]),
        "hf": corrected(result["epsilon"]["hf"] or math.nan),
        "partial_eta_squared": ss_system / (ss_system + ss_error),
        "generalized_eta_squared": table["ng2"][0],
        "tukey": named(pooled),
        "tukey_unpooled": None if result["status"] == "singular_covariance" else named(unpooled),
    }


def _sphericity(means: Floats, gg: float) -> Anova:
    n, k = means.shape
    spread = np.linalg.svd(_residuals(means), compute_uv=False) ** 2
    w = p = hf = uncapped = needed = None
    if k == 2:
        status, needed, hf, uncapped = "two_systems", False, 1.0, 1.0
    elif n < k or spread[k - 2] < 1e-9 * spread[0]:
        status = "singular_covariance"
    else:
        with _pingouin() as pingouin:
            mauchly = pingouin.sphericity(pd.DataFrame(means))
            hf = uncapped = pingouin.epsilon(pd.DataFrame(means), correction="hf")
        status, w, p = "ok", min(1.0, mauchly.W), min(1.0, mauchly.pval)
        needed = p < ALPHA
        # pingouin caps the epsilon, which R does not, and divides by zero where its denominator vanishes.
        room = n - 1 - (k - 1) * gg
        if room <= 1e-12:
            hf, uncapped = 1.0, math.inf
        elif hf == 1:
            uncapped = (n * (k - 1) * gg - 2) / ((k - 1) * room)
    return {
        "status": status,
        "mauchly": {"W": w, "p": p},
        "gg_needed": needed,
        "epsilon": {"gg": gg, "hf": hf, "hf_uncapped": uncapped},
    }


def _friedman(means: Floats) -> Friedman:
    # Rounding keeps equal means tied whatever the order in which their scores were added.
    means, df = means.round(10), means.shape[1] - 1
    if not np.ptp(means, axis=1).any():
        return {"chi2": None, "df": df, "p": None, "kendall_w": None}
    with _pingouin() as pingouin:
        test = pingouin.friedman(_long(means), **_COLUMNS).iloc[0]
    return {"chi2": test["Q"], "df": df, "p": test["p_unc"], "kendall_w": test["W"]}
