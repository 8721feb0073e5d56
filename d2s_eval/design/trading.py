"""Moving systems between one rater's rounds, to even out the counts of items and pairs.

Systems are numbers here. Swaps are made one at a time and in a fixed order; NumPy only finds the next one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

REACH = 8  # A round trades with this many later ones, so that long places take no longer for each round.
WINDOW = 24  # The rounds whose swaps are weighed at once.


@dataclass(frozen=True, slots=True)
class Casting:
    """A round's systems, while they are being chosen."""

    eligible: Sequence[int]
    on_item: list[int]  # How often each system has been on the round's item.
    weight: int  # Of having been on this item before. Below 0, the same systems are preferred.
    systems: list[int]


def trade(rounds: Sequence[Casting], met: list[list[int]], size: int) -> None:
    """Swap a system of one round for one of another wherever that lowers the sum of the squared counts."""
    meetings = np.array(met, dtype=float)
    windows = [rounds[first : first + WINDOW + REACH] for first in range(0, len(rounds) - 1, WINDOW)]
    if len(windows) == 1:
        _Window(rounds, meetings, size).sweep(until_done=True)
    else:
        while sum(_Window(each, meetings, size).sweep(until_done=False) for each in windows):
            pass
    met[:] = meetings.astype(int).tolist()


def share_out(rounds: Sequence[Casting]) -> None:
    """Hand the rounds' sets of systems, whole, to the items that have had them least. Any must suit any item."""
    sets = [each.systems.copy() for each in rounds]
    for round_ in rounds:
        for system in round_.systems:
            round_.on_item[system] -= 1
    on_item = np.array([each.on_item for each in rounds]) * [[each.weight] for each in rounds]
    for round_, index in zip(
        rounds, linear_sum_assignment(on_item[:, sets].sum(axis=2))[1].tolist(), strict=True
    ):
        round_.systems[:] = sets[index]
        for system in round_.systems:
            round_.on_item[system] += 1


class _Window:
    """Some rounds that follow one another, as arrays with a row for each round and a column for each system."""

    def __init__(self, rounds: Sequence[Casting], met: NDArray[np.float64], size: int) -> None:
        self._rounds, self._met, self._size = rounds, met, size
        self._swaps = _swaps(len(rounds), size)
        self._rows = np.arange(len(rounds)).repeat(size)  # The round of each slot.
        # A round with empty slots shows all that its item has, so it can take nothing.
        self._slots = np.array([*chain(*((each.systems * size)[:size] for each in rounds))])
        self._shows = np.zeros((len(rounds), len(met)))
        self._shows[self._rows, self._slots] = 1
        weights = np.array([[each.weight] for each in rounds], dtype=float)
        self._on_item = weights * [each.on_item for each in rounds]
        self._toll = weights[self._rows, 0] + size - 1  # What a system adds to the counts itself.
        self._barred = np.zeros_like(self._shows)
        for row, each in enumerate(rounds):
            if len(each.eligible) < len(met):
                self._barred[row] = np.inf
                self._barred[row, each.eligible] = 0
        self._barred[self._rows, self._slots] = np.inf

    def sweep(self, *, until_done: bool) -> bool:
        """Give each pair of rounds one turn, or as many as they can use, and tell whether any swapped."""
        start, has_swapped, a_turn = 0, False, self._size**2
        while (gainful := self._gainful()).size:
            index = gainful.searchsorted(start)
            if index == gainful.size and not until_done:
                break
            swap = gainful.item(index % gainful.size)
            self._swap(self._swaps.item(0, swap), self._swaps.item(1, swap))
            start, has_swapped = (swap // a_turn + 1) * a_turn, True
        return has_swapped

    def _gainful(self) -> NDArray[np.intp]:
        """List the swaps that would lower the sum."""
        shows, slots, (one, other, there, back) = self._shows, self._slots, self._swaps
        crowding = self._on_item + shows.dot(self._met)  # On the round's item, and beside its systems.
        # For each round and slot, what is gained by moving the slot's system into the round.
        relief = shows.dot(shows.T).take(self._rows, axis=1) - (crowding + self._barred).take(slots, axis=1)
        relief += crowding[self._rows, slots] - self._toll
        counted_twice = 2 * self._met.take(slots, axis=1)
        gain = relief.take(there) + relief.take(back)
        gain += counted_twice.take((slots * len(slots)).take(one) + other)
        return np.flatnonzero(gain > 0)

    def _swap(self, one: int, other: int) -> None:
        given, taken = self._slots.item(one), self._slots.item(other)
        self._replace(one, given, taken)
        self._replace(other, taken, given)

    def _replace(self, slot: int, old: int, new: int) -> None:
        row, position = divmod(slot, self._size)
        round_, met = self._rounds[row], self._met
        round_.systems[position] = self._slots[slot] = new
        for system, change in ((old, -1), (new, 1)):
            round_.on_item[system] += change
            self._on_item[row, system] += change * round_.weight
            self._shows[row, system], self._barred[row, system] = (1, np.inf) if change > 0 else (0, 0)
            for rival in round_.systems:
                if rival != new:
                    met[system, rival] = met[rival, system] = met.item(system, rival) + change


@lru_cache(32)
def _swaps(rounds: int, size: int) -> NDArray[np.intp]:
    """List the swaps in the order tried: the two slots, and where each stands in a table of rounds by slots."""
    pairs = [(a, b) for a in range(min(rounds, WINDOW)) for b in range(a + 1, min(rounds, a + 1 + REACH))]
    slots = [(a * size + i, b * size + j) for a, b in pairs for i, j in product(range(size), repeat=2)]
    one, other = np.array(slots).T
    width = rounds * size
    return np.array([one, other, other // size * width + one, one // size * width + other])
