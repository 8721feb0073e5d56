"""Which items a rater gets. They are a random sample: nothing about an item or its outputs has a say."""

from random import Random

from d2s_eval.design.balancing import CountingDeck, Deck
from d2s_eval.design.resuming import Resumable
from d2s_eval.design.sampling import Candidate, Pool, Repeats

Hands = list[list[Candidate]]  # One rater's items, a list for each paper.


class EvenDealer(Resumable):
    """Deals a pool's papers in turn, and each paper's items in turn."""

    state = ("_papers", "_items")

    def __init__(self, pool: Pool, size: int, random: Random) -> None:
        self._pool, self._size = pool, size
        self._papers = Deck(len(pool.groups), random)
        self._items = [Deck(len(group), random) for group in pool.groups]
        self.repeated: set[int] = set()

    def deal(self, deals_left: float) -> Hands:
        return [
            [self._pool.groups[paper][item] for item in self._items[paper].deal(self._size)]
            for paper in self._papers.deal(self._pool.draws)
        ]


class SpreadingDealer(Resumable):
    """Deals new items for as long as there are any, and gives a share of them to the next raters as well.

    What is repeated is a rater's items of one paper or, where papers are ignored, a single item. It then sits out
    until the others have caught up.
    """

    state = ("_papers", "_items", "_owed", "_waiting")

    def __init__(self, pool: Pool, size: int, repeats: Repeats, random: Random) -> None:
        self._is_one_group = len(pool.groups) == 1
        if self._is_one_group:
            pool, size = Pool(tuple((item,) for item in pool.groups[0]), draws=size), 1
        self._pool, self._size, self._repeats, self._random = pool, size, repeats, random
        self._papers = CountingDeck(len(pool.groups), random)
        self._items = [] if self._is_one_group else [CountingDeck(len(each), random) for each in pool.groups]
        self._owed = 1e-9  # Repeats not yet begun. From 0, ten tenths would add up to just under 1.
        self._waiting: list[tuple[int, tuple[int, ...], int]] = []  # A paper, its items, and the deals to go.
        self.repeated: set[int] = set()  # The ids of the last deal's items that the deal before had too.

    def deal(self, deals_left: float) -> Hands:
        """Deal one rater's items. No repeat is begun that the stage's `deals_left`, this one included, cannot end."""
        groups = self._pool.groups
        dealt = {paper: items for paper, items, _ in self._waiting}
        self.repeated = {groups[paper][item].id for paper, items in dealt.items() for item in items}
        self._waiting = [(paper, items, left - 1) for paper, items, left in self._waiting if left > 1]
        for paper, visits in self._papers.take(self._pool.draws - len(dealt), but=dealt).items():
            items = self._items[paper].take(self._size) if self._items else {0: visits}
            uses = 1 if any(items.values()) else self._uses_of_new(deals_left)
            self._papers.put_back(paper, visits + uses)
            if self._items:
                for item, before in items.items():
                    self._items[paper].put_back(item, before + uses)
            dealt[paper] = tuple(items)
            if uses > 1:
                self._waiting.append((paper, dealt[paper], uses - 1))
        hands = [[groups[paper][item] for item in items] for paper, items in dealt.items()]
        if self._is_one_group:
            hands = [[item for (item,) in hands]]
        return [self._random.sample(hand, len(hand)) for hand in hands]

    def _uses_of_new(self, deals_left: float) -> int:
        share, times = self._repeats.share, self._repeats.times
        self._owed += share
        if self._owed < 1 or (deals_left < times and share < 1):
            return 1
        self._owed -= 1
        return times
