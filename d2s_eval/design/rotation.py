"""Which system a round shows, where it shows one output: repeated Latin squares.

As many raters as there are systems get the same items, and each of them gets another system's output for an item.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import gcd
from random import Random

from d2s_eval.design.dealing import Hands
from d2s_eval.design.resuming import Resumable
from d2s_eval.design.sampling import Candidate


class Rotation(Resumable):
    """A deal of items serves one square, which rates each of their outputs once."""

    state = ("_hands", "_cycle", "_shifts", "_rated")

    def __init__(self, items: Mapping[int, Candidate], random: Random) -> None:
        self._items, self._random = items, random
        self._hands: list[Sequence[int]] = []
        self._cycle: list[str] = []
        self._shifts: list[int] = []  # One for each place that the square has yet to get.
        self._rated: Counter[tuple[int, str]] = Counter()

    def draw(
        self, deal: Callable[[], Hands], systems: Sequence[str]
    ) -> tuple[list[Candidate], list[tuple[str]]]:
        """Return the next rater's items, and the system for each."""
        random = self._random
        if not self._shifts:
            self._hands = [[item.id for item in hand] for hand in deal()]
            self._cycle = random.sample(systems, len(systems))
            self._shifts = _shifts(sum(map(len, self._hands)), len(systems))
        hands, cycle, shift = self._hands, self._cycle, self._shifts.pop(0)
        column = {item: n for n, item in enumerate(item for hand in hands for item in hand)}
        shuffled = [random.sample(hand, len(hand)) for hand in random.sample(hands, len(hands))]
        due = [
            (self._items[item], cycle[(column[item] + shift) % len(cycle)])
            for hand in shuffled
            for item in hand
        ]
        return [item for item, _ in due], _with_substitutes(due, self._rated)


def _shifts(rounds: int, systems: int) -> list[int]:
    """List every shift once, so that the systems that one rater sees most are those that the next sees least."""
    period = systems // gcd(rounds, systems)
    return [(row * rounds + row // period) % systems for row in range(systems)]


def _with_substitutes(due: list[tuple[Candidate, str]], rated: Counter[tuple[int, str]]) -> list[tuple[str]]:
    """Where an item lacks the system that is due, show the one that this rater, and then that item, has had least."""
    seen = Counter(system for item, system in due if system in item.writers)
    rounds = []
    for item, system in due:
        shown = system
        if system not in item.writers:
            shown = min((seen[other], rated[item.id, other], other) for other in item.writers)[-1]
            seen[shown] += 1
        rated[item.id, shown] += 1
        rounds.append((shown,))
    return rounds
