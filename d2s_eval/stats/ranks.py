"""Each system's range of ranks, and the groups of systems that cannot be told apart."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from string import ascii_letters

from d2s_eval.stats.schema import FOR_NEW_ITEMS, PairVerdict, Rank, Standing


def rank_ranges(standings: Sequence[Standing], verdicts: Sequence[PairVerdict]) -> list[Rank]:
    """Bound each rank by the systems shown to be better, and worse, on new items.

    Two systems share a group's letter just when no such difference was shown between them.
    """
    order = [row["system"] for row in standings]
    differs = [[False] * len(order) for _ in order]
    for verdict in verdicts:
        a, b = order.index(verdict["a"]), order.index(verdict["b"])
        differs[a][b] = differs[b][a] = verdict["outcome"] in FOR_NEW_ITEMS
    groups = _groups(differs)
    return [
        {
            "system": system,
            "best_rank": 1 + sum(differs[place][:place]),
            "worst_rank": len(order) - sum(differs[place][place:]),
            "groups": "".join(
                letter for letter, group in zip(ascii_letters, groups, strict=False) if place in group
            ),
        }
        for place, system in enumerate(order)
    ]


def _groups(differs: list[list[bool]]) -> list[set[int]]:
    """Put each pair that does not differ in a group, with every other place that fits, nearest first."""
    places = range(len(differs))
    groups: list[set[int]] = []
    for a, b in combinations_with_replacement(places, 2):
        if not differs[a][b] and not any({a, b} <= group for group in groups):
            group = {a, b}
            for other in (*places[a:], *reversed(places[:a])):
                if not any(differs[other][member] for member in group):
                    group.add(other)
            groups.append(group)
    return groups
