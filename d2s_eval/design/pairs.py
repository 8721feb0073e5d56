"""Which two systems a round shows, where raters choose between them."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from random import Random

from d2s_eval.design.sampling import Candidate

Pair = tuple[str, str]  # In alphabetical order.
REPEAT_COST = -1  # Lower than that of any new pair.


class Pairs:
    """Draws in which no pair meets again before all have met, and the two of a pair take turns to stand first."""

    def __init__(self, random: Random, anchor: str = "") -> None:
        self._random, self._anchor = random, anchor
        self._met: Counter[Pair] = Counter()
        self._shown: Counter[str] = Counter()
        self._on_item: Counter[tuple[int, str | Pair]] = Counter()  # For systems, and for pairs.
        self._repeating: set[int] = set()  # The items on which some pair has met twice.
        self._lead: Counter[str | Pair] = (
            Counter()
        )  # Times first, less times second. A pair's is its first's.

    def draw(self, items: Sequence[Candidate]) -> list[tuple[str, ...]]:
        """Draw the systems for each of one rater's items, in the order shown."""
        seen: Counter[str] = Counter()
        by_choice = sorted(items, key=lambda item: len(item.writers))  # The least choice goes first.
        pairs = [self._next_pair(item, seen) for item in by_choice]
        return [self._order(pair) for pair in self._share_out(pairs, items)]

    def _next_pair(self, item: Candidate, seen: Counter[str]) -> Pair:
        pairs = list(combinations(sorted(item.writers), 2))
        if self._anchor in item.writers and not seen[self._anchor]:
            pairs = [pair for pair in pairs if self._anchor in pair]
        fewest = min(self._met[pair] for pair in pairs)
        due = [pair for pair in pairs if self._met[pair] == fewest]
        self._random.shuffle(due)
        shown = self._shown
        chosen = min(due, key=lambda pair: (seen[pair[0]] + seen[pair[1]], shown[pair[0]] + shown[pair[1]]))
        self._met[chosen] += 1
        seen.update(chosen)
        shown.update(chosen)
        return chosen

    def _share_out(self, pairs: list[Pair], items: Sequence[Candidate]) -> list[Pair]:
        """Give each item one of the pairs. It repeats one, so that agreement can be measured, and else few."""
        from scipy.optimize import linear_sum_assignment  # Imported here, since SciPy is slow to load.

        def cost(item: Candidate, pair: Pair) -> float:
            if pair[0] not in item.writers or pair[1] not in item.writers:
                return float("inf")
            if self._on_item[item.id, pair] and item.id not in self._repeating:
                return REPEAT_COST
            return sum(self._on_item[item.id, each] for each in (pair, *pair))

        self._random.shuffle(pairs)  # Ties would otherwise put the pairs in a regular order.
        chosen = linear_sum_assignment([[cost(item, pair) for pair in pairs] for item in items])[1]
        for item, index in zip(items, chosen, strict=True):
            if self._on_item[item.id, pairs[index]]:
                self._repeating.add(item.id)
            self._on_item.update((item.id, each) for each in (pairs[index], *pairs[index]))
        return [pairs[index] for index in chosen]

    def _order(self, pair: Pair) -> tuple[str, ...]:
        one, other = pair
        lead = self._lead[pair] or self._lead[one] - self._lead[other] or self._random.choice((-1, 1))
        step = 1 if lead < 0 else -1
        self._lead.update({pair: step, one: step, other: -step})
        return pair[::step]
