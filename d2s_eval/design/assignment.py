"""Planning places: the rounds that each rater will do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from d2s_eval.design.balancing import Deck, williams_orders
from d2s_eval.design.errors import DesignError
from d2s_eval.design.pairs import Pairs
from d2s_eval.design.protocol import PRACTICE, Design
from d2s_eval.design.rotation import Hands, rotate_systems
from d2s_eval.design.sampling import Candidate, SamplingFrame
from d2s_eval.design.subsets import Subsets


@dataclass(frozen=True)
class PlannedRound:
    number: int
    item: int
    outputs: tuple[tuple[str, str], ...]  # (system, writer), in the order shown.
    attention_score: int | None = None  # The answer that this round's attention check asks for.


def plan_places(design: Design, frame: SamplingFrame) -> Iterator[list[PlannedRound]]:
    """Yield places without end. Every prefix is balanced, so a study can stop at any size, and grow later."""
    random = Random(design.seed)
    writers = _Writers()
    # One order for everyone, so that few items are spent on practice.
    practice_order = random.sample(frame.candidates, len(frame.candidates))

    for items, orders in _items_and_systems(design, frame, random):
        checked = random.sample(range(1, len(items) + 1), design.attention_checks)
        rounds = [
            PlannedRound(
                number,
                item.id,
                tuple((system, writers.choose(item, system)) for system in order),
                random.randint(1, design.attention_answers) if number in checked else None,
            )
            for number, (item, order) in enumerate(zip(items, orders, strict=True), start=1)
        ]
        if design.practice:
            rated = {item.id for item in items}
            rounds.insert(0, _practice_round(practice_order, rated, design.round_size, random))
        yield rounds


def _items_and_systems(
    design: Design, frame: SamplingFrame, random: Random
) -> Iterator[tuple[Sequence[Candidate], Iterable[tuple[str, ...]]]]:
    """Yield each rater's items, and the systems for each in the order shown."""
    deals = _deals(frame, random)
    if design.round_size == 1:
        yield from rotate_systems(deals, frame.systems, random)
    else:
        casting = _Casting(design, random)
        for hands in deals:
            items = [item for hand in hands for item in hand]
            yield items, casting.draw(items)


def _deals(frame: SamplingFrame, random: Random) -> Iterator[Hands]:
    papers = [
        (pool.draws, Deck([Deck(group, random) for group in pool.groups], random)) for pool in frame.pools
    ]
    while True:
        hands = [paper.deal(frame.items_per_group) for draws, deck in papers for paper in deck.deal(draws)]
        random.shuffle(hands)
        yield hands


class _Casting:
    """Chooses the systems of rounds that show several, and their order."""

    def __init__(self, design: Design, random: Random) -> None:
        self._random = random
        self._subsets: Pairs | Subsets | None = None
        self._orders: dict[tuple[str, ...], Iterator[tuple[str, ...]]] = {}
        if design.shows_subsets:
            # A choice tells only about the two that it is between, so there the pairs are evened out first.
            are_pairs = design.round_size == 2 and any(each.about == "round" for each in design.questions)
            anchor = design.anchor_system
            self._subsets = Pairs(random, anchor) if are_pairs else Subsets(design.round_size, random, anchor)

    def draw(self, items: Sequence[Candidate]) -> Iterator[tuple[str, ...]]:
        """Cast one rater's rounds. This is lazy, as stored plans depend on the order of draws."""
        yield from self._subsets.draw(items) if self._subsets else map(self._williams_order, items)

    def _williams_order(self, item: Candidate) -> tuple[str, ...]:
        systems = tuple(sorted(item.writers))
        if systems not in self._orders:
            self._orders[systems] = williams_orders(systems, self._random)
        return next(self._orders[systems])


class _Writers:
    """Chooses whose output is shown, where a system has several writers."""

    def __init__(self) -> None:
        self._shown: Counter[tuple[object, ...]] = Counter()

    def choose(self, item: Candidate, system: str) -> str:
        """Choose the writer who has been shown least on this item and, among those, least in the study."""
        shown = self._shown
        writer = min(
            item.writers[system], key=lambda name: (shown[system, name, item.id], shown[system, name])
        )
        shown.update([(system, writer, item.id), (system, writer)])
        return writer


def _practice_round(candidates: list[Candidate], rated: set[int], size: int, random: Random) -> PlannedRound:
    item = next((candidate for candidate in candidates if candidate.id not in rated), None)
    if item is None:
        raise DesignError("A practice round needs one item more than a rater's rounds. Ask for fewer rounds.")
    systems = random.sample(sorted(item.writers), min(size, len(item.writers)))
    return PlannedRound(PRACTICE, item.id, tuple((system, item.writers[system][0]) for system in systems))
