"""Which two systems a round shows, where raters choose between them."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations
from random import Random

from d2s_eval.design.resuming import Resumable
from d2s_eval.design.sampling import Candidate

Pair = tuple[str, str]  # In alphabetical order.
REPEAT_COST = -1  # Lower than that of any new pair.


class Pairs(Resumable):
    """Draws in which no pair meets again before all have met, and the two of a pair take turns to stand first."""

    state = ("_met", "_shown", "_on_item", "_repeating", "_lead")

    def __init__(self, random: Random, anchor: str = "") -> None:
        self._random, self._anchor = random, anchor
        self._met: Counter[Pair] = Counter()
        self._shown: Counter[str] = Counter()
        self._on_item: defaultdict[int, Counter[str | Pair]] = defaultdict(
            Counter
        )  # For systems, and for pairs.
        self._repeating: set[int] = set()  # The items on which some pair has met twice.
        self._lead: Counter[str | Pair] = (
            Counter()
        )  # Times first, less times second. A pair's is its first's.
        self._due: tuple[Set[str], list[Pair]] = (
            set(),
            [],
        )  # The last draw's systems, and their pairs still due.

    def draw(self, items: Sequence[Candidate]) -> list[tuple[str, ...]]:
        """Draw the systems for each of one rater's items, in the order shown."""
        seen: Counter[str] = Counter()
        by_choice = sorted(items, key=lambda item: len(item.writers))  # The least choice goes first.
        pairs = [self._next_pair(item, seen) for item in by_choice]
        return [self._order(pair) for pair in self._share_out(pairs, items)]

    def _next_pair(self, item: Candidate, seen: Counter[str]) -> Pair:
        due = self._pairs_due(item, seen)
        shuffled = due.copy()
        self._random.shuffle(shuffled)
        # One number orders the pairs by what this rater has seen, and then by what the study has shown.
        load = {system: (seen.get(system, 0) << 32) + self._shown.get(system, 0) for system in item.writers}
        loads = [load[one] + load[other] for one, other in shuffled]
        chosen = shuffled[loads.index(min(loads))]
        due.remove(chosen)
        self._met[chosen] += 1
        seen.update(chosen)
        self._shown.update(chosen)
        return chosen

    def _pairs_due(self, item: Candidate, seen: Counter[str]) -> list[Pair]:
        """List the item's pairs that have met least. The list is kept for as long as the systems stay the same."""
        is_owed = self._anchor in item.writers and not seen[self._anchor]
        systems, due = self._due
        if is_owed or not due or systems != item.writers.keys():
            pairs = [
                each for each in combinations(sorted(item.writers), 2) if not is_owed or self._anchor in each
            ]
            fewest = min(self._met[pair] for pair in pairs)
            due = [pair for pair in pairs if self._met[pair] == fewest]
            self._due = set() if is_owed else item.writers.keys(), due
        return due

    def _share_out(self, pairs: list[Pair], items: Sequence[Candidate]) -> list[Pair]:
        """Give each item one of the pairs. It repeats one, so that agreement can be measured, and else few."""
        from scipy.optimize import linear_sum_assignment  # Imported here, since SciPy is slow to load.

        def cost(item: Candidate, pair: Pair) -> float:
            (one, other), times = pair, self._on_item[item.id].get
            if one not in item.writers or other not in item.writers:
                return float("inf")
            if (met := times(pair, 0)) and item.id not in self._repeating:
                return REPEAT_COST
            return met + times(one, 0) + times(other, 0)

        self._random.shuffle(pairs)  # Ties would otherwise put the pairs in a regular order.
        chosen = linear_sum_assignment([[cost(item, pair) for pair in pairs] for item in items])[1]
        for item, index in zip(items, chosen, strict=True):
            if self._on_item[item.id][pairs[index]]:
                self._repeating.add(item.id)
            self._on_item[item.id].update((pairs[index], *pairs[index]))
        return [pairs[index] for index in chosen]

    def _order(self, pair: Pair) -> tuple[str, ...]:
        one, other = pair
        lead = self._lead[pair] or self._lead[one] - self._lead[other] or self._random.choice((-1, 1))
        step = 1 if lead < 0 else -1
        self._lead.update({pair: step, one: step, other: -step})
        return pair[::step]
