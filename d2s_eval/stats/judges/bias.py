"""A judge's leaning toward the place where an output is shown, and toward long outputs."""

from dataclasses import replace

import pandas as pd

from d2s_eval.stats.answers.ratings import Ratings
from d2s_eval.stats.answers.table import Answers
from d2s_eval.stats.bias import position_effect
from d2s_eval.stats.judges.agreement import both_ways
from d2s_eval.stats.judges.resampling import Resamples
from d2s_eval.stats.judges.schema import LengthBias, PositionBias
from d2s_eval.stats.judges.units import OUTPUT, UNIT, are_comparisons
from d2s_eval.stats.schema import Dimension


def position_bias(table: Answers, own: Dimension, answers: pd.DataFrame) -> PositionBias | None:
    """Give the effect of position that the judge's `own` analysis finds, or None where no position is known."""
    found, compares = own["position"], are_comparisons(answers)
    if isinstance(table, Ratings):
        # One judge is one rater, so its errors are clustered by source instead.
        found = position_effect(replace(table.scores, rater=table.scores.source), table.position)
    if found is None or len(found["means"]) < 2:
        return None
    same = None
    if compares:
        orders = answers.groupby(UNIT).agg(orders=("order", "nunique"), choices=("value", "nunique"))
        swapped = orders["choices"][orders["orders"] > 1]
        same = float(swapped.eq(1).mean()) if len(swapped) else None
    if same is None and "estimate" not in found:  # Each system always stood in the same place.
        return None
    return {
        "of": "wins" if compares else "score",
        "value": found.get("estimate"),
        "ci_low": found.get("ci_low"),
        "ci_high": found.get("ci_high"),
        "same_in_both_orders": same,
    }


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
