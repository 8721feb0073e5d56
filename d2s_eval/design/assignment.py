"""Planning places: the rounds that each rater will do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from random import Random

from d2s_eval.design.balancing import WilliamsOrders
from d2s_eval.design.dealing import EvenDealer, Hands, SpreadingDealer
from d2s_eval.design.errors import DesignError
from d2s_eval.design.pairs import Pairs
from d2s_eval.design.protocol import PRACTICE, Design
from d2s_eval.design.resuming import Resumable
from d2s_eval.design.rotation import Rotation
from d2s_eval.design.sampling import Candidate, SamplingFrame
from d2s_eval.design.subsets import Subsets


@dataclass(frozen=True, slots=True)
class PlannedRound:
    number: int
    item: int
    outputs: tuple[tuple[str, str], ...]  # (system, writer), in the order shown.
    attention_score: int | None = None  # The answer that this round's attention check asks for.


def plan_places(design: Design, frame: SamplingFrame) -> Iterator[list[PlannedRound]]:
    """Yield places without end. Every prefix is balanced, so a study can stop at any size, and grow later."""
    planner = Planner(design, frame)
    while True:
        yield planner.place()


class Planner(Resumable):
    """Plans one place after another. Stored plans are continued by it, so the order of its draws must not change."""

    state = ("_random", "_item_random", "_dealers", "_rotation", "_subsets", "_orders", "_writers")

    def __init__(self, design: Design, frame: SamplingFrame, *, is_replay: bool = False) -> None:
        """A replay is of a plan from a release that took the same care over every place, however many."""
        self._design, self._candidates = design, frame.candidates
        self._random = random = Random(design.seed)
        # One order for everyone, so that few items are spent on practice.
        self._practice_order = random.sample(self._candidates, len(self._candidates))
        # With draws of their own, the items of later stages do not depend on which systems are left.
        self._item_random = Random(f"{design.seed}-items") if frame.repeats else random
        size = frame.items_per_group
        self._dealers = [
            SpreadingDealer(pool, size, frame.repeats, self._item_random)
            if frame.repeats
            else EvenDealer(pool, size, random)
            for pool in frame.pools
        ]
        self._systems = frame.systems
        self._items = {item.id: item for item in self._candidates}
        self._rotation = Rotation(self._items, random) if design.round_size == 1 else None
        self._subsets = _subsets_for(design, random, is_thorough=is_replay)
        self._orders: defaultdict[tuple[str, ...], WilliamsOrders] = defaultdict(
            lambda: WilliamsOrders(random)
        )
        self._writers = _Writers(self._candidates)
        self._attention_answers = design.attention_answers

    def keep_only(self, systems: Collection[str]) -> None:
        """Leave the other systems out of the places to come, but for items that would be left with too few."""
        fewest = min(2, self._design.round_size)
        self._systems = sorted(systems)
        for item in self._candidates:
            ranked = sorted(item.writers, key=lambda system: system not in systems)
            kept = ranked[: max(fewest, sum(system in systems for system in ranked))]
            self._items[item.id] = replace(item, writers={system: item.writers[system] for system in kept})

    def stage(self, count: int) -> Iterator[list[PlannedRound]]:
        """Yield a stage's places. An item that is rated several times gets all its ratings among them."""
        return (self.place(left) for left in range(count, 0, -1))

    def place(self, places_left: float = inf) -> list[PlannedRound]:
        design, random, choose = self._design, self._random, self._writers.choose
        items, orders = self._items_and_systems(places_left)
        checked = random.sample(range(1, len(items) + 1), design.attention_checks)
        rounds = [
            PlannedRound(
                number,
                item.id,
                tuple([choose(item, system) for system in order]),
                random.randint(1, self._attention_answers) if number in checked else None,
            )
            for number, (item, order) in enumerate(zip(items, orders, strict=True), start=1)
        ]
        if design.practice:
            others = (self._items[item.id] for item in self._practice_order)
            rounds.insert(0, _practice_round(others, {item.id for item in items}, design.round_size, random))
        return rounds

    def _items_and_systems(self, places_left: float) -> tuple[Sequence[Candidate], Iterable[tuple[str, ...]]]:
        """Return a rater's items, and the systems for each in the order shown."""
        if self._rotation:
            return self._rotation.draw(lambda: self._deal(places_left / len(self._systems)), self._systems)
        items = [self._items[item.id] for hand in self._deal(places_left) for item in hand]
        return items, self._cast(items)

    def _deal(self, deals_left: float) -> Hands:
        hands = [hand for dealer in self._dealers for hand in dealer.deal(deals_left)]
        self._item_random.shuffle(hands)
        return hands

    def _cast(self, items: Sequence[Candidate]) -> Iterator[tuple[str, ...]]:
        """Choose and order the systems of rounds that show several. This is lazy, to keep the order of draws."""
        if isinstance(self._subsets, Subsets):
            yield from self._subsets.draw(items, {item for each in self._dealers for item in each.repeated})
        elif self._subsets:
            yield from self._subsets.draw(items)
        else:
            for systems in (tuple(sorted(item.writers)) for item in items):
                yield self._orders[systems].draw(systems)


def _subsets_for(design: Design, random: Random, *, is_thorough: bool) -> Pairs | Subsets | None:
    if not design.shows_subsets or design.round_size == 1:
        return None
    # A choice tells only about the two that it is between, so there the pairs are evened out first.
    if design.round_size == 2 and any(each.about == "round" for each in design.questions):
        return Pairs(random, design.anchor_system)
    return Subsets(design.round_size, design.systems, random, design.anchor_system, is_thorough=is_thorough)


class _Writers(Resumable):
    """Chooses whose output is shown, where a system has several writers."""

    state = ("_shown",)

    def __init__(self, items: Iterable[Candidate]) -> None:
        self._shown: Counter[tuple[object, ...]] = Counter()
        teams = {team for item in items for team in item.writers.items()}
        shared = {system for system, names in teams if len(names) > 1}
        self._alone = {team: (team[0], team[1][0]) for team in teams if team[0] not in shared}

    def choose(self, item: Candidate, system: str) -> tuple[str, str]:
        """Choose the writer who has been shown least on this item and, among those, least in the study."""
        shown, names = self._shown, item.writers[system]
        if author := self._alone.get((system, names)):
            return author
        writer = min(names, key=lambda name: (shown[system, name, item.id], shown[system, name]))
        shown.update([(system, writer, item.id), (system, writer)])
        return system, writer


def _practice_round(
    candidates: Iterable[Candidate], rated: set[int], size: int, random: Random
) -> PlannedRound:
    item = next((candidate for candidate in candidates if candidate.id not in rated), None)
    if item is None:
        raise DesignError("A practice round needs one item more than a rater's rounds. Ask for fewer rounds.")
    systems = random.sample(sorted(item.writers), min(size, len(item.writers)))
    return PlannedRound(PRACTICE, item.id, tuple((system, item.writers[system][0]) for system in systems))
