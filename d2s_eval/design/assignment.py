"""Planning places: the rounds that each rater will do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from d2s_eval.design.balancing import Deck, williams_orders
from d2s_eval.design.errors import DesignError
from d2s_eval.design.protocol import PRACTICE, Design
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
    papers = [
        (pool.draws, Deck([Deck(group, random) for group in pool.groups], random)) for pool in frame.pools
    ]
    cast = _Casting(design, random)
    # One order for everyone, so that few items are spent on practice.
    practice_order = random.sample(frame.candidates, len(frame.candidates))

    while True:
        hands = [paper.deal(frame.items_per_group) for draws, deck in papers for paper in deck.deal(draws)]
        random.shuffle(hands)
        items = [item for hand in hands for item in hand]
        checked = random.sample(range(1, len(items) + 1), design.attention_checks)
        rounds = [
            PlannedRound(
                number,
                item.id,
                outputs,
                random.randint(1, design.attention_answers) if number in checked else None,
            )
            for number, (item, outputs) in enumerate(zip(items, cast(items), strict=True), start=1)
        ]
        if design.practice:
            rated = {item.id for item in items}
            rounds.insert(0, _practice_round(practice_order, rated, design.round_size, random))
        yield rounds


class _Casting:
    """Chooses a round's systems, their order and, where a system has several writers, whose output is shown."""

    def __init__(self, design: Design, random: Random) -> None:
        self._random = random
        self._subsets = (
            Subsets(design.round_size, random, design.anchor_system) if design.shows_subsets else None
        )
        self._orders: dict[tuple[str, ...], Iterator[tuple[str, ...]]] = {}
        self._shown: Counter[tuple[object, ...]] = Counter()

    def __call__(self, items: Sequence[Candidate]) -> Iterator[tuple[tuple[str, str], ...]]:
        """Cast one rater's rounds. Williams orders are drawn lazily, as stored plans depend on the order of draws."""
        orders = self._subsets.draw(items) if self._subsets else map(self._williams_order, items)
        for item, order in zip(items, orders, strict=True):
            yield tuple((system, self._writer(item, system)) for system in order)

    def _williams_order(self, item: Candidate) -> tuple[str, ...]:
        systems = tuple(sorted(item.writers))
        if systems not in self._orders:
            self._orders[systems] = williams_orders(systems, self._random)
        return next(self._orders[systems])

    def _writer(self, item: Candidate, system: str) -> str:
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
