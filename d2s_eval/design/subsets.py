"""Which systems a round shows, and in what order, where it has no room for them all.

An exact incomplete block design exists only for certain sizes, and is balanced only when finished. So each
place is instead chosen to even out the counts that the places before it left.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from d2s_eval.design.resuming import Resumable
from d2s_eval.design.sampling import Candidate

ITEM_WEIGHT = 2  # An item comes up only a few times, while a pair that falls behind soon catches up.
REACH = 8  # A round trades with this many later ones, so that long places take no longer for each round.


@dataclass(frozen=True)
class _Round:
    item: Candidate
    systems: list[str]
    weight: int  # Of having been on this item before. Below 0, the same systems are preferred.


class Subsets(Resumable):
    """Draws that even out a rater's systems first, then the study's, and then each item's and the pairs that meet."""

    state = ("_shown", "_on_item", "_met", "_stood")

    def __init__(self, size: int, random: Random, anchor: str = "") -> None:
        self._size, self._random, self._anchor = size, random, anchor
        self._shown: Counter[str] = Counter()
        self._on_item: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._met: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._stood: Counter[tuple[str, int, int]] = Counter()  # By system, size of round and position.

    def draw(self, items: Sequence[Candidate], repeated: Collection[int] = ()) -> list[tuple[str, ...]]:
        """Draw the systems for each of one rater's items, in the order shown.

        The `repeated` items are there to measure agreement, so they lean towards the outputs that they showed before.
        """
        rounds = [_Round(item, [], -ITEM_WEIGHT if item.id in repeated else ITEM_WEIGHT) for item in items]
        seen: Counter[str] = Counter()
        for each in sorted(rounds, key=lambda each: len(each.item.writers)):  # The least choice goes first.
            self._fill(each, seen)
        neighbours = [(one, other) for n, one in enumerate(rounds, 1) for other in rounds[n : n + REACH]]
        while sum(self._trade(one, other) for one, other in neighbours):
            pass
        return self._order([each.systems for each in rounds])

    def _fill(self, round_: _Round, seen: Counter[str]) -> None:
        def claim(system: str) -> tuple[int, ...]:
            is_owed = system == self._anchor and not seen[system]
            return not is_owed, seen[system], self._shown[system], self._crowding(system, round_)

        waiting = self._random.sample(sorted(round_.item.writers), len(round_.item.writers))
        while waiting and len(round_.systems) < self._size:
            system = min(waiting, key=claim)
            waiting.remove(system)
            round_.systems.append(system)
            self._count(system, round_, 1)
            seen[system] += 1

    def _trade(self, one: _Round, other: _Round) -> bool:
        """Swap a system of each round, if that lowers the sum of the squared counts of items and pairs."""
        giving, taking = (
            [system for system in a.systems if system not in b.systems and system in b.item.writers]
            for a, b in ((one, other), (other, one))
        )
        if not (giving and taking):
            return False
        relief = {s: self._crowding(s, one) - self._crowding(s, other) for s in (*giving, *taking)}
        # What the two would add to the counts themselves, in their new rounds.
        toll = one.weight + other.weight + 2 * (len(set(one.systems) - set(other.systems)) - 1)
        for given, taken in product(giving, taking):
            if relief[given] - relief[taken] + 2 * self._met[given][taken] > toll:
                self._replace(given, taken, one)
                self._replace(taken, given, other)
                return True
        return False

    def _crowding(self, system: str, round_: _Round) -> int:
        """Count how often the system has been on this round's item, and beside this round's systems."""
        on_item = self._on_item[round_.item.id].get(system, 0)
        return round_.weight * on_item + sum(map(self._met[system].__getitem__, round_.systems))

    def _replace(self, old: str, new: str, round_: _Round) -> None:
        self._count(old, round_, -1)
        round_.systems[round_.systems.index(old)] = new
        self._count(new, round_, 1)

    def _count(self, system: str, round_: _Round, change: int) -> None:
        self._shown[system] += change
        self._on_item[round_.item.id][system] += change
        for rival in round_.systems:
            if rival != system:
                self._met[system][rival] += change
                self._met[rival][system] += change

    def _order(self, subsets: list[list[str]]) -> list[tuple[str, ...]]:
        """Give each round the order that has been used least, and then order it again, knowing the others'."""
        from scipy.optimize import linear_sum_assignment  # Imported here, since SciPy is slow to load.

        orders: list[tuple[str, ...]] = [()] * len(subsets)
        for _, (number, systems) in product(range(3), enumerate(subsets)):
            size = len(systems)
            self._stood.subtract((system, size, n) for n, system in enumerate(orders[number]))
            # The random part only breaks ties.
            costs = [
                [self._stood[s, size, n] + self._random.random() / size for s in systems] for n in range(size)
            ]
            orders[number] = tuple(systems[index] for index in linear_sum_assignment(costs)[1])
            self._stood.update((system, size, n) for n, system in enumerate(orders[number]))
        return orders
