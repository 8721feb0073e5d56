"""A judge's leaning toward the place where an output is shown, and toward long outputs."""

import numpy as np
import pandas as pd

from d2s_eval.stats.answers.ratings import Ratings
from d2s_eval.stats.answers.table import Answers
from d2s_eval.stats.frames import Floats, Scores
from d2s_eval.stats.judges.agreement import both_ways
from d2s_eval.stats.judges.resampling import DIGITS, Resamples, ratio
from d2s_eval.stats.judges.schema import LengthBias, PositionBias
from d2s_eval.stats.judges.units import OUTPUT, UNIT, are_comparisons, names_of
from d2s_eval.stats.rounds import Rounds
from d2s_eval.stats.schema import Dimension


def position_bias(table: Answers, own: Dimension, answers: pd.DataFrame, seed: int) -> PositionBias | None:
    """Estimate the effect of position, or give None where it is not known or each system kept its place."""
    if isinstance(table, Ratings):
        return _on_scores(table.scores, table.position, seed)
    if not are_comparisons(answers) or (found := own["position"]) is None:
        return None
    orders = answers.groupby(UNIT).agg(orders=("order", "nunique"), choices=("value", "nunique"))
    swapped = orders["choices"][orders["orders"] > 1]
    if swapped.empty and "estimate" not in found:
        return None
    return {
        "of": "wins",
        "value": found.get("estimate"),
        "ci_low": found.get("ci_low"),
        "ci_high": found.get("ci_high"),
        "same_in_both_orders": float(swapped.eq(1).mean()) if len(swapped) else None,
    }


def _on_scores(scores: Scores, position: Floats, seed: int) -> PositionBias | None:
    """Regress scores on position, with item and system held fixed.

    The raters' test clusters by rater and needs some noise, and a judge is one rater who may have none.
    """
    known = ~np.isnan(position)
    if not known.any():
        return None
    scores = scores.where(known)
    place, score = Rounds(scores).residuals(np.column_stack([position[known], scores.value])).T
    if not round(place @ place, DIGITS):
        return None
    resamples = Resamples(names_of(scores), seed)
    slopes = ratio(resamples.mean(place * score), resamples.mean(place * place).round(DIGITS))
    return {"of": "score", **resamples.bounded(slopes.round(DIGITS)), "same_in_both_orders": None}


def length_bias(paired: pd.DataFrame, lengths: pd.DataFrame, sign: int, seed: int) -> LengthBias | None:
    """Compare how the judge's liking goes with length, and how a rater's does. `sign` is -1 where lower is better.

    Longer outputs may well be better, so only the difference between the two is a bias.
    """
    rows = paired.merge(lengths, on=OUTPUT)
    if are_comparisons(rows):
        rows = rows.merge(lengths.rename(columns={"system": "rival", "length": "theirs"}))
        rows = both_ways(rows.assign(length=rows["length"] - rows["theirs"]), "length", "value", "judge")
    if rows["length"].nunique() < 2:
        return None
    resamples = Resamples(rows, seed)
    judge, people = (sign * resamples.spearman(rows["length"], rows[column]) for column in ("judge", "value"))
    return {"judge": judge[0], "people": people[0], "excess": resamples.bounded(judge - people)}
