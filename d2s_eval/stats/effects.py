"""What reviewers ask about a difference in scores: how large it is, and whether it survives on ranks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from d2s_eval.stats.frames import Floats, Scores
from d2s_eval.stats.pairs import PairErrors, Pairs, pair_errors
from d2s_eval.stats.schema import OrdinalCheck, PairVerdict, deciding_test


def add_effect_sizes(verdicts: Sequence[PairVerdict], scores: Scores) -> None:
    """Give each pair Cohen's d, on the SD of single ratings within its two systems, and its share of items won."""
    system, by_item = scores.system.codes, scores.means(scores.item)
    sizes = np.bincount(system)
    squares = np.bincount(system, (scores.value - (np.bincount(system, scores.value) / sizes)[system]) ** 2)
    for verdict in verdicts:
        pair = [scores.system.names.index(verdict["a"]), scores.system.names.index(verdict["b"])]
        sd = math.sqrt(squares[pair].sum() / max(1, sizes[pair].sum() - 2))
        varies = sd > 1e-9 * abs(verdict["estimate"])
        verdict["effect"] = {
            "d": verdict["estimate"] / sd if varies else None,
            "superiority": _share_above(by_item[:, pair[0]] - by_item[:, pair[1]]),
        }


def add_ordinal_checks(verdicts: Sequence[PairVerdict], scores: Scores, pairs: Pairs) -> None:
    """Judge each pair again on ridits, which keep nothing of the scores but their order.

    A rating's ridit is the share of all ratings below it, with ties counting half.
    """
    ranks = pd.Series(scores.value).rank().to_numpy()  # SciPy's ranks are the same, but slow to import.
    on_ridits = pair_errors(replace(scores, value=(ranks - 0.5) / len(scores)))
    for verdict in verdicts:
        pair = verdict["a"], verdict["b"]
        verdict["ordinal"] = _ordinal_check(verdict, pairs[pair], on_ridits[pair])


def _ordinal_check(verdict: PairVerdict, on_scores: PairErrors, on_ridits: PairErrors) -> OrdinalCheck | None:
    """Carry the verdict's own test over to the ridits, so that the two differ in nothing but the scale.

    Its interval keeps its width in standard errors, and its estimate keeps its distance from the clustered one.
    """
    if verdict["outcome"] == "equivalent" or (test := deciding_test(verdict)) is None:
        return None

    def se(errors: PairErrors) -> float:
        if test is verdict["general"]:
            return errors.variances.two_way().se
        return math.sqrt(
            errors.variances.by_source if test is verdict["panel"] else errors.variances.by_rater
        )

    if not se(on_scores) or not se(on_ridits):
        return None
    low, high = (
        on_ridits.estimate + (end - on_scores.estimate) * se(on_ridits) / se(on_scores)
        for end in (test["ci_low"], test["ci_high"])
    )
    found = 1 if low > 0 else -1 if high < 0 else 0
    claimed = 0 if verdict["outcome"] == "not_shown" else np.sign(verdict["estimate"])
    return {"estimate": (low + high) / 2, "ci_low": low, "ci_high": high, "agrees": found == claimed}


def _share_above(gaps: Floats) -> float | None:
    gaps = gaps[~np.isnan(gaps)].round(9)
    return float((np.sign(gaps).mean() + 1) / 2) if len(gaps) else None
