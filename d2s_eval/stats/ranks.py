"""Each system's range of ranks, and the groups of systems that cannot be told apart."""

from collections.abc import Sequence
from string import ascii_letters

from d2s_eval.stats.schema import FOR_NEW_ITEMS, PairVerdict, Rank, Standing


def rank_ranges(standings: Sequence[Standing], verdicts: Sequence[PairVerdict]) -> list[Rank]:
    """Bound each rank by the systems shown to be better, and worse, on new items.

    A group is a longest run of neighbours in the standings among which no such difference was shown.
    """
    order = [row["system"] for row in standings]
    differs = [[False] * len(order) for _ in order]
    for verdict in verdicts:
        a, b = order.index(verdict["a"]), order.index(verdict["b"])
        differs[a][b] = differs[b][a] = verdict["outcome"] in FOR_NEW_ITEMS
    runs: list[range] = []
    for first in range(len(order)):
        end = first + 1
        while end < len(order) and not any(differs[end][first:end]):
            end += 1
        if not runs or end > runs[-1].stop:
            runs.append(range(first, end))
    return [
        {
            "system": system,
            "best_rank": 1 + sum(differs[place][:place]),
            "worst_rank": len(order) - sum(differs[place][place:]),
            "groups": "".join(
                letter for letter, run in zip(ascii_letters, runs, strict=False) if place in run
            ),
        }
        for place, system in enumerate(order)
    ]
