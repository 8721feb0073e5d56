"""The sampling frame: which items a study draws from, grouped as its design says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil

from d2s_eval.design.errors import DesignError
from d2s_eval.design.protocol import MAX_SHOWN, MAX_SYSTEMS, Design


@dataclass(frozen=True)
class Candidate:
    """An item that could be rated."""

    id: int
    key: str
    paper: str  # Empty where the item has none.
    split: str
    writers: dict[str, tuple[str, ...]]  # For each system that has an output. A model is one nameless writer.


Group = tuple[Candidate, ...]  # A paper's items, or all the items where a study ignores papers.


@dataclass(frozen=True)
class Pool:
    groups: tuple[Group, ...]
    draws: int  # How many of the groups each rater gets.


@dataclass(frozen=True)
class Repeats:
    """This share of the items is rated so many times, by raters who follow one another. The rest are rated once."""

    share: float
    times: int


@dataclass(frozen=True)
class SamplingFrame:
    pools: tuple[Pool, ...]
    items_per_group: int
    repeats: Repeats | None = None  # None: all items are rated equally often.

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for pool in self.pools for group in pool.groups for candidate in group]

    @property
    def systems(self) -> list[str]:
        return sorted({system for candidate in self.candidates for system in candidate.writers})

    def places_for(self, ratings_per_item: int, round_size: int = MAX_SHOWN) -> int:
        """Return the fewest places that are sure to give every item that many ratings for each of its systems.

        Where a round shows several but not all of them, the item comes up more often, and that holds on average.
        Where it shows one, the places come in whole Latin squares, and that holds for every output.
        """
        if round_size == 1:
            return len(self.systems) * self.places_for(ratings_per_item, MAX_SYSTEMS)

        def needed(pool: Pool) -> int:
            systems = max(len(item.writers) for group in pool.groups for item in group)
            rounds = ceil(ratings_per_item * max(systems, round_size) / round_size)
            visits = ceil(rounds * max(map(len, pool.groups)) / self.items_per_group)
            return ceil(visits * len(pool.groups) / pool.draws)

        return max(map(needed, self.pools))


def build_frame(design: Design, candidates: Iterable[Candidate]) -> SamplingFrame:
    anchored, others = _eligible_groups(design, candidates)
    groups = anchored + others
    if not groups:
        needed = "an output from one" if design.round_size == 1 else "outputs from two"
        raise DesignError(
            f"No item is left that has {needed} of the systems. "
            "Look at the systems, and at the split, papers and items that the design names."
        )
    if design.anchor_system and not anchored:
        raise DesignError(f"No paper that the design allows has outputs from {design.anchor_system}.")

    papers = (
        _fewest_papers(design.rounds, groups) if design.papers_per_rater is None else design.papers_per_rater
    )
    if not papers or not all(group[0].paper for group in groups):
        if design.papers_per_rater or design.anchor_system:
            raise DesignError(
                "The design draws by paper, but the items have no papers, or too few for its rounds."
            )
        everything = tuple(candidate for group in groups for candidate in group)
        if len(everything) < design.rounds:
            raise DesignError(
                f"A rater cannot do {design.rounds} rounds on {len(everything)} items. Ask for fewer rounds."
            )
        return SamplingFrame((Pool((everything,), draws=1),), design.rounds)

    size = design.rounds // papers
    anchored, others = (tuple(group for group in side if len(group) >= size) for side in (anchored, others))
    if anchored and papers > 1 and len(others) >= papers - 1:
        return SamplingFrame((Pool(anchored, draws=1), Pool(others, draws=papers - 1)), size)
    usable = anchored if design.anchor_system else others
    if len(usable) < papers:
        raise DesignError(
            f"A rater needs {papers} papers with {size} items each, and the design allows {len(usable)}."
        )
    return SamplingFrame((Pool(usable, draws=papers),), size)


def _eligible_groups(
    design: Design, candidates: Iterable[Candidate]
) -> tuple[tuple[Group, ...], tuple[Group, ...]]:
    """Split the papers into those that have the anchor system and the others, so that both can be balanced."""
    papers, items = set(design.papers), set(design.items)
    by_paper = defaultdict(list)
    for candidate in candidates:
        if (
            len(candidate.writers) >= min(2, design.round_size)
            and (not papers or candidate.paper in papers)
            and (not items or candidate.key in items or f"{candidate.paper}/{candidate.key}" in items)
        ):
            by_paper[candidate.paper].append(candidate)

    anchored, others = [], []
    for group in by_paper.values():
        if len(group) < design.min_items_per_paper:
            continue
        if with_anchor := tuple(each for each in group if design.anchor_system in each.writers):
            anchored.append(with_anchor)
        elif design.split in ("", group[0].split):
            others.append(tuple(group))
    return tuple(anchored), tuple(others)


def _fewest_papers(rounds: int, groups: Sequence[Group]) -> int | None:
    """Give a rater few papers, since reading takes time: but two if possible, and leave none out as too short."""
    shortest = min(map(len, groups))
    fitting = [n for n in range(1, len(groups) + 1) if rounds % n == 0 and rounds // n <= shortest]
    return next((n for n in fitting if n > 1), fitting[0] if fitting else None)
