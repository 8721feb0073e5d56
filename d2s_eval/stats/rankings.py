"""Rankings, analysed as the head-to-head results inside each round, so that rounds of any size combine."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse import csgraph

from d2s_eval.stats.bradley_terry import fit_strengths
from d2s_eval.stats.frames import Codes, Floats, Scores, cross
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.schema import Rankings
from d2s_eval.stats.tukey import critical_t


def analyze_rankings(rankings: Scores) -> Rankings | None:
    """Summarise rankings, or return None if no round ranks two systems. 1 is best; a tie is half a win each."""
    round_codes = rankings.rounds
    rankings = rankings.where(np.bincount(round_codes)[round_codes] > 1)
    if not len(rankings):
        return None
    round_codes, names = rankings.rounds, rankings.system.names
    grid = np.full((round_codes.max() + 1, len(names)), np.nan)
    grid[round_codes, rankings.system.codes] = rankings.value
    ranks = pd.DataFrame(grid).rank(axis=1).to_numpy()
    shown = ~np.isnan(ranks)
    sizes = shown.sum(axis=1)
    first = ranks == np.nanmin(ranks, axis=1, keepdims=True)
    first_place = first / first.sum(axis=1, keepdims=True)

    wins = np.zeros((len(names), len(names)))
    for a, b, _, won in _meetings(ranks):
        wins[a, b], wins[b, a] = won.sum(), (1 - won).sum()
    meetings = wins + wins.T
    losing_share = wins.T / np.where(meetings, meetings, np.nan)
    np.fill_diagonal(losing_share, 0)

    first_rows = np.unique(round_codes, return_index=True)[1]
    clusters = rankings.rater.codes[first_rows], rankings.source.codes[first_rows]
    status, strengths = _bradley_terry(wins, ranks, clusters)
    return {
        "status": status,
        "n_rounds": len(ranks),
        "n_raters": len(rankings.rater),
        "systems": [
            {
                "system": name,
                "n_rounds": shown[:, s].sum(),
                # The rank to expect against all the others: the plain mean when every round shows them all.
                "mean_rank": 1 + losing_share[s].sum(),
                "first_share": first_place[shown[:, s], s].mean(),
                "first_share_by_chance": (1 / sizes[shown[:, s]]).mean(),
                "strength": strength,
                "se": se,
                "ci_low": low,
                "ci_high": high,
            }
            for s, (name, (strength, se, low, high)) in enumerate(zip(names, strengths, strict=True))
        ],
        "by_round_size": [
            {
                "size": size,
                "system": name,
                "n_rounds": rounds.sum(),
                "mean_rank": ranks[rounds, s].mean(),
                "first_share": first_place[rounds, s].mean(),
            }
            for size in np.unique(sizes)
            for s, name in enumerate(names)
            if (rounds := shown[:, s] & (sizes == size)).any()
        ],
        "wins": {name: dict(zip(names, row, strict=True)) for name, row in zip(names, wins, strict=True)},
    }


def _meetings(ranks: Floats) -> Iterator[tuple[int, int, Codes, Floats]]:
    """Yield each pair of systems, the rounds that showed both, and the first one's result in those."""
    for a, b in combinations(range(ranks.shape[1]), 2):
        lead = ranks[:, b] - ranks[:, a]
        rounds = np.flatnonzero(~np.isnan(lead))
        yield a, b, rounds, (np.sign(lead[rounds]) + 1) / 2


def _bradley_terry(wins: Floats, ranks: Floats, clusters: tuple[Codes, Codes]) -> tuple[str, Floats]:
    """Fit log strengths that sum to zero, each with its standard error and interval."""
    table = np.full((len(wins), 4), np.nan)
    if csgraph.connected_components(wins, connection="strong")[0] > 1:
        return "no_finite_strengths", table
    strength, inverse = fit_strengths(wins)
    chance = special.expit(strength[:, None] - strength)
    table[:, 0] = strength

    surprise = np.zeros(ranks.shape)
    for a, b, rounds, won in _meetings(ranks):
        surprise[rounds, a] += won - chance[a, b]
        surprise[rounds, b] -= won - chance[a, b]
    # A system that met few raters or papers is no better known because the others met many.
    fewest = np.min([pd.DataFrame(ranks).groupby(codes).count().gt(0).sum() for codes in clusters], axis=0)
    if fewest.min() < FEWEST_TO_GENERALISE:
        return "too_few_for_intervals", table
    influence = pd.DataFrame(surprise @ inverse)
    by_rater, by_source, by_both = (
        (influence.groupby(codes).sum() ** 2).sum().to_numpy() for codes in (*clusters, cross(*clusters))
    )
    variance = np.max([by_rater + by_source - by_both, by_rater, by_source, inverse.diagonal()], axis=0)
    se = np.sqrt(variance * fewest / (fewest - 1))
    margin = se * [critical_t(2, n - 1) for n in fewest]
    return "ok", np.column_stack([strength, se, strength - margin, strength + margin])
