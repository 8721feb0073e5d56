"""Checks on the ratings themselves: the effect of position, and correlations between dimensions."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from d2s_eval.stats.bradley_terry import Meetings
from d2s_eval.stats.clustered import Clustered
from d2s_eval.stats.frames import Factor, Floats, Scores
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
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


def earlier_advantage(meetings: Meetings, position: Floats) -> Position | None:
    """Estimate how far above one half the share of wins is for the output shown earlier, between equal systems.

    This is the intercept of a linear model with an effect of each system. Its error is clustered by rater and by
    source or, with too few raters, by source alone. The result is None where no position is known.
    """
    is_earlier = position < np.roll(position, len(position) // 2)
    if not is_earlier.any():
        return None
    rows, k = meetings.rows, len(meetings.rows.system)
    own, rival, lead = rows.system.codes[is_earlier], meetings.rival[is_earlier], rows.value[is_earlier] - 0.5
    means: list[PositionMean] = [
        {"position": place, "mean": 0.5 + sign * lead.mean(), "n": len(lead)}
        for place, sign in ((1, 1), (2, -1))
    ]
    met = meetings.tally(is_earlier.astype(float))
    inverse = np.linalg.pinv(np.diag((met + met.T).sum(axis=1)) - met - met.T, rtol=1e-10, hermitian=True)

    def without_systems(values: Floats) -> Floats:
        effects = inverse @ (np.bincount(own, values, k) - np.bincount(rival, values, k))
        return np.asarray(values - effects[own] + effects[rival])

    place, lead = without_systems(np.ones(len(lead))), without_systems(lead)
    if (information := place @ place) < 1e-9:
        return {"means": means, "status": "confounded"}
    advantage = float(place @ lead / information)
    earlier = replace(rows.where(is_earlier), system=Factor(np.zeros(len(lead), np.intp), [""]))
    inverse = np.array([[1 / information]])
    errors = Clustered(earlier, place * (lead - advantage * place), place**2, inverse, padding=inverse**2 / 2)
    raters, sources = errors.counts(0)
    if sources < FEWEST_TO_GENERALISE:
        return {"means": means, "status": "too_few_ratings"}
    spread = (errors.over_sources if raters < FEWEST_TO_GENERALISE else errors.over_both)(np.ones(1))
    return {"means": means, "status": "ok", **contrast(advantage, spread.se, spread.df, 2)}


def dimension_correlations(scores: Scores, dimension: Factor) -> list[Correlation]:
    """Compute Spearman's rho between each two dimensions, over the scores that one rater gave one output."""
    if len(dimension) < 2:
        return []
    output = scores.judgements
    columns = [
        pd.Series(scores.value[dimension.codes == code], index=output[dimension.codes == code])
        for code in range(len(dimension))
    ]
    columns = [column if column.index.is_unique else column.groupby(level=0).mean() for column in columns]
    correlations: list[Correlation] = []
    for a, b in combinations(pd.unique(dimension.codes).tolist(), 2):
        first, second = (column.rank().to_numpy() for column in columns[a].align(columns[b], join="inner"))
        varies = len(first) > 2 and np.ptp(first) > 0 and np.ptp(second) > 0
        rho = np.corrcoef(first, second)[0, 1] if varies else None
        correlations.append({"a": dimension.names[a], "b": dimension.names[b], "n": len(first), "rho": rho})
    return correlations
