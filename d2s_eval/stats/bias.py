"""Checks on the ratings themselves: the effect of position, and correlations between dimensions."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from d2s_eval.stats.frames import Factor, Floats, Scores, cross
from d2s_eval.stats.rounds import Rounds
from d2s_eval.stats.schema import Correlation, Position, PositionMean
from d2s_eval.stats.tukey import contrast


def position_effect(scores: Scores, position: Floats) -> Position | None:
    """Estimate the change in score for each place further down a round, with round and system held fixed.

    The standard error is clustered by rater. The result is None where no position is known.
    """
    known = ~np.isnan(position)
    if not known.any():
        return None
    scores, position = scores.where(known), position[known]
    table = pd.Series(scores.value).groupby(position).agg(["mean", "size"])
    means: list[PositionMean] = [{"position": p, "mean": mean, "n": n} for p, mean, n in table.itertuples()]
    place, score = Rounds(scores).residuals(np.column_stack([position, scores.value])).T
    spread, raters = place @ place, len(scores.rater)
    if spread < 1e-9:
        return {"means": means, "status": "confounded"}
    slope = place @ score / spread
    by_rater = np.bincount(scores.rater.codes, place * (score - slope * place)) / spread
    if raters < 2 or np.abs(by_rater).max() < 1e-9:
        return {"means": means, "status": "too_few_ratings"}
    se = math.sqrt(by_rater @ by_rater * raters / (raters - 1))
    return {"means": means, "status": "ok", **contrast(slope, se, raters - 1, 2)}


def dimension_correlations(scores: Scores, dimension: Factor) -> list[Correlation]:
    """Compute Spearman's rho between each two dimensions, over the scores that one rater gave one output."""
    if len(dimension) < 2:
        return []
    output = cross(scores.rater.codes, scores.item.codes, scores.system.codes)
    columns = [
        pd.Series(scores.value[dimension.codes == code], index=output[dimension.codes == code])
        for code in range(len(dimension))
    ]
    correlations: list[Correlation] = []
    for a, b in combinations(pd.unique(dimension.codes).tolist(), 2):
        first, second = (column.rank().to_numpy() for column in columns[a].align(columns[b], join="inner"))
        varies = len(first) > 2 and np.ptp(first) > 0 and np.ptp(second) > 0
        rho = np.corrcoef(first, second)[0, 1] if varies else None
        correlations.append({"a": dimension.names[a], "b": dimension.names[b], "n": len(first), "rho": rho})
    return correlations
