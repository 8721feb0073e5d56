"""Draws that stay even however early they are cut off."""

from collections.abc import Collection, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from random import Random

from d2s_eval.design.resuming import Resumable


class Deck(Resumable):
    """A deck that deals every card once before any is dealt again, so no two counts ever differ by more than one."""

    state = ("_undealt",)

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self._undealt: list[int] = []

    def deal(self, count: int) -> list[int]:
        """Deal `count` different cards, which are numbered from 0."""
        hand = self._undealt[:count]
        del self._undealt[:count]
        if len(hand) < count:
            shuffled = self._random.sample(range(self._size), self._size)
            rest = [index for index in shuffled if index not in hand][: count - len(hand)]
            self._undealt = [index for index in shuffled if index not in rest]
            hand += rest
        return hand


class CountingDeck(Resumable):
    """A deck that deals the cards that have been used least, where some are used several times for one deal."""

    state = ("_heap",)

    def __init__(self, size: int, random: Random) -> None:
        self._random = random
        self._heap = [(0, random.random(), card) for card in range(size)]
        heapify(self._heap)

    def take(self, count: int, but: Collection[int] = ()) -> dict[int, int]:
        """Take cards out, each with its uses so far. Each must be put back before the next are taken."""
        taken: dict[int, int] = {}
        skipped = []
        while len(taken) < count:
            uses, _, card = entry = heappop(self._heap)
            if card in but:
                skipped.append(entry)
            else:
                taken[card] = uses
        for entry in skipped:
            heappush(self._heap, entry)
        return taken

    def put_back(self, card: int, uses: int) -> None:
        heappush(self._heap, (uses, self._random.random(), card))


@cache
def williams_squares(size: int) -> list[list[list[int]]]:
    """Return Latin squares in whose rows, taken together, each value follows each other value equally often.

    One square does that for an even size. An odd size also needs its mirror image (Williams, 1949).
    """
    first_row = [(step + 1) // 2 if step % 2 else -step // 2 for step in range(size)]
    square = [[(value + shift) % size for value in first_row] for shift in range(size)]
    return [square, [row[::-1] for row in square]] if size % 2 else [square]


class WilliamsOrders(Resumable):
    """Orders of one set of systems. Each square is finished before the next begins, which keeps positions even."""

    state = ("_names", "_squares_begun", "_rows")

    def __init__(self, random: Random) -> None:
        self._random = random
        self._names: list[str] = []
        self._squares_begun = 0
        self._rows: list[Sequence[int]] = []

    def draw(self, systems: Sequence[str]) -> tuple[str, ...]:
        if not self._rows:
            squares = williams_squares(len(systems))
            turn = self._squares_begun % len(squares)
            if turn == 0:
                self._names = self._random.sample(systems, len(systems))
            self._rows = [*self._random.sample(squares[turn], len(systems))]
            self._squares_begun += 1
        return tuple([self._names[index] for index in self._rows.pop(0)])
