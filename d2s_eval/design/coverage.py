"""How often a plan compares each pair of systems, and rates each output."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

from d2s_eval.design.assignment import PlannedRound
from d2s_eval.design.sampling import Candidate


class Coverage:
    """The counts for one plan. Systems that no round shows are left out of the pairs and groups."""

    def __init__(self, rounds: Iterable[PlannedRound], items: Sequence[Candidate]) -> None:
        by_id = {item.id: item for item in items}
        self.ratings: Counter[tuple[int, str]] = Counter()  # For each output of the drawn items.
        self.comparisons: Counter[tuple[int, str, str]] = Counter()  # For each item and pair shown on it.
        self._meetings: Counter[tuple[str, str]] = Counter()
        self._sources: defaultdict[str, set[str | int]] = defaultdict(set)
        by_item = defaultdict(list)
        for each in rounds:
            by_item[each.item].append(sorted([system for system, _ in each.outputs]))
        for pk, casts in by_item.items():
            item, shown = by_id[pk], Counter(chain(*casts))
            for system in item.writers:
                self.ratings[pk, system] = shown[system]
            pairs = Counter(chain(*(combinations(cast, 2) for cast in casts)))
            self._meetings.update(pairs)
            for (first, second), count in pairs.items():
                self.comparisons[pk, first, second] = count
            for system in shown:
                self._sources[system].add(item.paper or item.id)
        self.systems = sorted(self._sources)

    @property
    def meetings(self) -> dict[tuple[str, str], int]:
        """Count, for each pair of systems, the rounds that show both."""
        return {pair: self._meetings[pair] for pair in combinations(self.systems, 2)}

    @property
    def shared_sources(self) -> dict[tuple[str, str], int]:
        """Count, for each pair, the papers (or else items) on which both are rated, in one round or not."""
        return {(a, b): len(self._sources[a] & self._sources[b]) for a, b in combinations(self.systems, 2)}

    @property
    def groups(self) -> list[list[str]]:
        """Group the systems that chains of meetings link. Only within such a group can systems be compared."""
        group_of = {system: {system} for system in self.systems}
        for a, b in self._meetings:
            joined = group_of[a] | group_of[b]
            group_of |= dict.fromkeys(joined, joined)
        return sorted(map(sorted, set(map(frozenset, group_of.values()))))
