"""Draws that stay even however early they are cut off."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")


class Deck(Generic[T]):
    """A deck that deals every card once before any is dealt again, so no two counts ever differ by more than one."""

    def __init__(self, cards: Sequence[T], random: Random) -> None:
        self._cards, self._random = cards, random
        self._undealt: list[int] = []

    def deal(self, count: int) -> list[T]:
        """Deal `count` different cards."""
        hand, self._undealt = self._undealt[:count], self._undealt[count:]
        if len(hand) < count:
            shuffled = self._random.sample(range(len(self._cards)), len(self._cards))
            rest = [index for index in shuffled if index not in hand][: count - len(hand)]
            self._undealt = [index for index in shuffled if index not in rest]
            hand += rest
        return [self._cards[index] for index in hand]


def williams_squares(size: int) -> list[list[list[int]]]:
    """Return Latin squares in whose rows, taken together, each value follows each other value equally often.

    One square does that for an even size. An odd size also needs its mirror image (Williams, 1949).
    """
    first_row = [(step + 1) // 2 if step % 2 else -step // 2 for step in range(size)]
    square = [[(value + shift) % size for value in first_row] for shift in range(size)]
    return [square, [row[::-1] for row in square]] if size % 2 else [square]


def williams_orders(systems: Sequence[str], random: Random) -> Iterator[tuple[str, ...]]:
    """Yield orders without end. Each square is finished before the next begins, which keeps positions even."""
    while True:
        names = random.sample(systems, len(systems))
        for square in williams_squares(len(systems)):
            for row in random.sample(square, len(square)):
                yield tuple(names[index] for index in row)
