"""Verdicts of a judge under which some systems never win, or never lose, so that its strengths are not finite.

Each pair then has only its own meetings, and a judge would find fewer differences for being more decided. So a
difference also counts if it is shown once a few of the one-sided votes are handed to the loser.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph

from d2s_eval.stats.answers.comparisons import HeadToHead
from d2s_eval.stats.bradley_terry import BradleyTerry, Meetings
from d2s_eval.stats.frames import cross
from d2s_eval.stats.schema import DIFFERENT, PairVerdict

HANDED_OVER = (0.5, 1, 2, 4)  # Wins. With the fewest, errors are large; with the most, differences are small.
LARGEST_SHARE = 0.25  # Of the meetings between two groups of systems.


def separated_verdicts(table: HeadToHead, name: str, own: list[PairVerdict]) -> list[PairVerdict]:
    """Add to the verdicts from each pair's `own` meetings those that a less decided judge would have reached."""
    rows = ~np.isnan(table.scores.value)
    model, judging = BradleyTerry(table.meetings(rows)[0]), table.judging(name, rows)
    # Two systems that only ever lost have no order, whatever the handed wins would give them.
    leads_to = np.isfinite(csgraph.shortest_path(model.wins > 0, unweighted=True))
    verdicts = {(each["a"], each["b"]): each for each in own}
    for wins in HANDED_OVER:
        for each in BradleyTerry(_less_decided(model, wins)).verdicts(judging):
            pair = each["a"], each["b"]
            if each["outcome"] in DIFFERENT and verdicts[pair]["outcome"] not in DIFFERENT:
                higher, lower = map(model.names.index, pair if each["estimate"] > 0 else pair[::-1])
                if leads_to[higher, lower]:
                    verdicts[pair] = each
    return list(verdicts.values())


def _less_decided(model: BradleyTerry, wins: float) -> Meetings:
    """Hand `wins` to the losing side wherever one group of systems always beats another, spread over the meetings."""
    rows = model.rows
    ours, theirs = model.group[rows.system.codes], model.group[model.meetings.rival]
    groups = cross(ours, theirs)
    share = np.minimum(wins / np.bincount(groups)[groups], LARGEST_SHARE) * (ours != theirs)
    return Meetings(replace(rows, value=rows.value + share * (1 - 2 * rows.value)))
