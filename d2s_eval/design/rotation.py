"""Which system a round shows, where it shows one output: repeated Latin squares.

As many raters as there are systems get the same items, and each of them gets another system's output for an item.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import gcd
from random import Random

from d2s_eval.design.sampling import Candidate

Hands = list[list[Candidate]]  # One rater's items, a list for each paper.


def rotate_systems(
    deals: Iterator[Hands], systems: Sequence[str], random: Random
) -> Iterator[tuple[list[Candidate], list[tuple[str]]]]:
    """Yield each rater's items and their systems. A deal of items serves one square, which rates each output once."""
    rated: Counter[tuple[int, str]] = Counter()
    for hands in deals:
        cycle = random.sample(systems, len(systems))
        column = {item.id: n for n, item in enumerate(item for hand in hands for item in hand)}
        for shift in _shifts(len(column), len(cycle)):
            shuffled = [random.sample(hand, len(hand)) for hand in random.sample(hands, len(hands))]
            due = [
                (item, cycle[(column[item.id] + shift) % len(cycle)]) for hand in shuffled for item in hand
            ]
            yield [item for item, _ in due], _with_substitutes(due, rated)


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
