"""Which systems a round shows, and in what order, where it has no room for them all.

An exact incomplete block design exists only for certain sizes, and is balanced only when finished. So each
place is instead chosen to even out the counts that the places before it left.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import permutations
from operator import add
from random import Random
from typing import TYPE_CHECKING

from d2s_eval.design.resuming import Resumable
from d2s_eval.design.sampling import Candidate

if TYPE_CHECKING:
    from d2s_eval.design.trading import Casting

ITEM_WEIGHT = 2  # An item comes up only a few times, while a pair that falls behind soon catches up.
ORDERING_PASSES = 3
THOROUGH_ROUNDS = 2_000  # After so many, a count that is one further off no longer matters, and time does.
PAIR_SPREAD = 5  # From then on, rounds trade only where the pairs' counts are further apart than this.
# One number ranks the systems' claims to a slot: each of these outweighs any count of the kinds after it.
OWED, SEEN, SHOWN = -(1 << 72), 1 << 48, 1 << 24


class Subsets(Resumable):
    """Draws that even out a rater's systems first, then the study's, and then each item's and the pairs that meet."""

    state = ("_shown", "_on_item", "_met", "_stood", "_is_thorough")

    def __init__(
        self, size: int, systems: Sequence[str], random: Random, anchor: str, *, is_thorough: bool
    ) -> None:
        self._is_thorough = is_thorough
        self._size, self._systems, self._random = size, sorted(systems), random
        self._numbers = {system: number for number, system in enumerate(self._systems)}
        self._anchor = self._numbers.get(anchor)
        self._shown = self._zeros()
        self._on_item: defaultdict[int, list[int]] = defaultdict(self._zeros)
        self._met = [self._zeros() for _ in systems]
        # By size of round, and then by position.
        self._stood = [[self._zeros() for _ in range(slots)] for slots in range(size + 1)]

    def _zeros(self) -> list[int]:
        """Start a count for each system."""
        return [0] * len(self._systems)

    def draw(self, items: Sequence[Candidate], repeated: Collection[int] = ()) -> list[tuple[str, ...]]:
        """Draw the systems for each of one rater's items, in the order shown.

        The `repeated` items are there to measure agreement, so they lean towards the outputs that they showed before.
        """
        from d2s_eval.design.trading import (
            Casting,
            share_out,
            trade,
        )  # Imported here, since NumPy is slow to load.

        rounds = [
            Casting(
                sorted(map(self._numbers.__getitem__, item.writers)),
                self._on_item[item.id],
                -ITEM_WEIGHT if item.id in repeated else ITEM_WEIGHT,
                [],
            )
            for item in items
        ]
        is_thorough = self._is_thorough or sum(self._shown) < THOROUGH_ROUNDS * self._size
        self._fill(sorted(rounds, key=lambda each: len(each.eligible)))  # The least choice goes first.
        has_gaps = any(len(each.eligible) < len(self._systems) for each in rounds)
        if is_thorough or has_gaps or self._pair_spread() > PAIR_SPREAD:
            trade(rounds, self._met, self._size)
        else:
            share_out(rounds)
        orders = self._order([each.systems for each in rounds], ORDERING_PASSES if is_thorough else 1)
        return [tuple([self._systems[system] for system in order]) for order in orders]

    def _fill(self, rounds: Sequence["Casting"]) -> None:
        """Give each slot to the system with the lowest load. The last tie goes by its item's and pairs' counts."""
        loads, met, owed = [count * SHOWN for count in self._shown], self._met, self._anchor
        if owed is not None:
            loads[owed] += OWED
        for round_ in rounds:
            waiting, weight = self._random.sample(round_.eligible, len(round_.eligible)), round_.weight
            claims = [load + weight * count for load, count in zip(loads, round_.on_item, strict=True)]
            for _ in range(min(self._size, len(waiting))):
                system = min(waiting, key=claims.__getitem__)
                waiting.remove(system)
                round_.systems.append(system)
                round_.on_item[system] += 1
                self._shown[system] += 1
                loads[system] += SEEN + SHOWN
                claims = [*map(add, claims, met[system])]
            for one, other in permutations(round_.systems, 2):
                met[one][other] += 1
            if owed is not None and owed in round_.systems:
                loads[owed] -= OWED
                owed = None

    def _pair_spread(self) -> int:
        meetings = [count for system, row in enumerate(self._met) for count in row[:system]]
        return max(meetings) - min(meetings)

    def _order(self, subsets: list[list[int]], passes: int) -> list[list[int]]:
        """Give each round the order that has been used least, and then order it again, knowing the others'."""
        from scipy.optimize import linear_sum_assignment  # Imported here, since SciPy is slow to load.

        orders: list[list[int]] = [[] for _ in subsets]
        random = self._random.random
        for systems, order in [*zip(subsets, orders, strict=True)] * passes:
            size = len(systems)
            stood = self._stood[size]
            for position, system in enumerate(order):
                stood[position][system] -= 1
            # The random part only breaks ties.
            costs = [[counts[system] + random() / size for system in systems] for counts in stood]
            order[:] = [systems[index] for index in linear_sum_assignment(costs)[1].tolist()]
            for position, system in enumerate(order):
                stood[position][system] += 1
        return orders
