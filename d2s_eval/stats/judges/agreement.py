"""How a judge agrees with the raters, and the raters with each other, on outputs and on systems."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from d2s_eval.stats.frames import Floats
from d2s_eval.stats.judges.resampling import Resamples, ratio
from d2s_eval.stats.judges.schema import Bounded, People, RankCorrelation
from d2s_eval.stats.judges.units import UNIT, are_comparisons

FEWEST_SYSTEMS = 3  # Any two are in perfect agreement or disagreement.
SYSTEM_RESAMPLES = 400
SPLITS = 5
_PRIOR_WINS = 0.01  # Each system's imagined wins over each other, which keep every strength finite.

Standings = Mapping[str, float | None]


def correlate(rows: pd.DataFrame, first: str, second: str, seed: int) -> RankCorrelation:
    """Correlate two columns over the rows that have both."""
    rows = rows.dropna(subset=[first, second])
    n, rows = len(rows), both_ways(rows, first, second)
    resamples = Resamples(rows, seed)
    return resamples.correlation(rows[first], rows[second], resamples.spearman(rows[first], rows[second]), n)


def both_ways(rows: pd.DataFrame, *leads: str) -> pd.DataFrame:
    """Add each comparison as its rival sees it, so that the systems' names decide nothing."""
    if not are_comparisons(rows):
        return rows
    return pd.concat([rows, rows.assign(**{lead: -rows[lead] for lead in leads})], ignore_index=True)


def agreement_of_people(people: pd.DataFrame, seed: int) -> People:
    shared = people[people["n_others"] > 0]
    resamples = Resamples(shared, seed)
    alike = resamples.bounded(resamples.mean(shared["alike"], shared["n_others"]))
    return {
        "output_level": correlate(people, "value", "others", seed),
        "system_level": _between_halves(people, seed),
        "agreement": alike if people["label"].ne("").any() else None,
    }


def correlate_systems(
    shared: pd.DataFrame, standings: tuple[Standings, Standings], seed: int
) -> RankCorrelation:
    """Correlate the raters' standings with the judge's. `shared` has each unit's `mean` and `judge`.

    A resample moves each standing by as much as it moves the plain estimate, so no model is fitted again.
    """
    systems, resamples = _systems(shared), Resamples(shared, seed, SYSTEM_RESAMPLES)
    sides = []
    for column, known in zip(("mean", "judge"), standings, strict=True):
        plain = _estimates(shared, shared[column], systems, resamples)
        adjusted = np.array([known.get(system) for system in systems], float)
        sides.append(_tied(plain if np.isnan(adjusted).any() else plain - plain[0] + adjusted))
    return resamples.correlation(sides[0][0], sides[1][0], _rhos(*sides), len(systems))


def _between_halves(people: pd.DataFrame, seed: int) -> Bounded:
    """Correlate the standings of two halves of the raters, averaged over a few ways to halve them."""
    systems, resamples = _systems(people), Resamples(people, seed, SYSTEM_RESAMPLES)
    rater, raters = pd.factorize(people["rater"], sort=True)
    random, rhos = np.random.default_rng(seed), []
    for _ in range(SPLITS):
        is_first = random.permutation(len(raters))[rater] % 2 == 0
        halves = (people["value"].where(half) for half in (is_first, ~is_first))
        rhos.append(_rhos(*(_tied(_estimates(people, half, systems, resamples)) for half in halves)))
    return resamples.bounded(ratio(np.nansum(rhos, axis=0), (~np.isnan(rhos)).sum(axis=0)))


def unit_means(people: pd.DataFrame) -> pd.DataFrame:
    return people.groupby(UNIT, as_index=False).agg(mean=("value", "mean"))


def _systems(rows: pd.DataFrame) -> list[str]:
    return sorted({*rows["system"].unique(), *rows["rival"].unique()} - {""})


def _estimates(
    rows: pd.DataFrame, values: "pd.Series[float]", systems: Sequence[str], resamples: Resamples
) -> Floats:
    """Give each system's mean or strength (across) in each resample (down), from the values that are not NaN."""
    k, known, values = len(systems), values.notna(), values.fillna(0)
    if not k:
        return np.empty((1, 0))
    own, rival = (pd.Index(systems).get_indexer(pd.Index(rows[side])) for side in ("system", "rival"))
    if not are_comparisons(rows):
        return ratio(resamples.totals(values, own, k), resamples.totals(known, own, k))
    wins = resamples.totals(known * (1 + values) / 2, own * k + rival, k * k)
    wins += resamples.totals(known * (1 - values) / 2, rival * k + own, k * k)
    wins = wins.reshape(-1, k, k)
    has_met = wins.sum(axis=1) + wins.sum(axis=2) > 0
    return np.where(has_met, _strengths(wins + _PRIOR_WINS * (1 - np.eye(k))), np.nan)


def _strengths(wins: Floats) -> Floats:
    """Fit Bradley-Terry strengths to a stack of tables at once, which a resample at a time would be too slow for."""
    meetings, strength = wins + wins.swapaxes(1, 2), np.zeros(wins.shape[:2])
    for _ in range(50):
        chance = special.expit(strength[:, :, None] - strength[:, None, :])
        weights = meetings * chance * (1 - chance)
        information = weights.sum(axis=2)[:, :, None] * np.eye(wins.shape[1]) - weights + 1
        step = np.linalg.solve(information, (wins - meetings * chance).sum(axis=2)[:, :, None])[:, :, 0]
        strength += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if np.abs(step).max() < 1e-8:
            break
    return strength


def _tied(estimates: Floats) -> Floats:
    """Rank each row. Estimates that differ only by the rounding errors of a fit stay tied."""
    known = np.nan_to_num(estimates)
    tolerance = 1e-7 * np.ptp(known[0]) + 1e-12 if known.size else 0
    gaps = estimates[:, :, None] - estimates[:, None, :]
    ranks = (gaps > tolerance).sum(axis=2) + (np.abs(gaps) <= tolerance).sum(axis=2) / 2
    return np.where(np.isnan(estimates), np.nan, ranks)


def _rhos(first: Floats, second: Floats) -> Floats:
    """Compute Spearman's rho for each row. It is NaN where a system is absent, or where there are too few."""
    if first.shape[1] < FEWEST_SYSTEMS:
        return np.full(len(first), np.nan)
    x, y = (stats.rankdata(each, axis=1) - (first.shape[1] + 1) / 2 for each in (first, second))
    return ratio((x * y).sum(axis=1), np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1)))
