"""The greatest and the expected cost of a study in stages, by simulating its estimates under the rule's bounds."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from d2s_eval.stats.frames import Codes, Floats, Mask
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.sequential.layout import MAX_RATERS, Layout, StudySize
from d2s_eval.stats.sequential.rule import REPEATED_RATINGS, Spending
from d2s_eval.stats.sequential.verdicts import Bounds, as_t

_DRAWS = 6_000  # Simulated pairs, which give a power to about half a point.
_FEWEST_STUDIES = 40


@dataclass(frozen=True)
class Cost:
    outputs_read: float
    rater_hours: float


@dataclass(frozen=True)
class StagedPlan:
    """A study in stages with the fixed design's power.

    `ends` holds the places that are done after each stage. `items_once` and `items_repeated` divide the items of
    the `greatest` study. `expected` assumes true means that are normal, with the difference as their SD.
    """

    ends: tuple[int, ...]
    spending: Spending
    items_once: int
    items_repeated: int
    repeated_share: float
    ratings_per_repeated_item: int
    greatest: StudySize
    expected: Cost
    if_equal: Cost  # Where no system differs from another.
    if_far_apart: Cost  # Where each is twice the difference from the next.


def mostly_once(layout: Layout, repeated_share: float) -> Layout:
    """Rate `repeated_share` of the items several times, and the rest once."""
    repeats = min(REPEATED_RATINGS, layout.panel or REPEATED_RATINGS) - 1
    return replace(layout, ratings_per_item=1 + repeated_share * repeats)


def plan_stages(
    layout: Layout, difference: float, power: float, most_stages: int, spending: Spending
) -> StagedPlan | None:
    """Find the smallest study that settles a pair at `difference` as different with the chance `power`, if any.

    A small study gets fewer stages, so that each of them adds three raters and three papers.
    """

    def chance(ends: Sequence[int]) -> float:
        return _Simulation(layout, difference, ends, spending).power()

    def smallest(stages: int) -> int | None:
        choices = range(FEWEST_TO_GENERALISE * stages, MAX_RATERS + 1)
        found = bisect_left(choices, power, key=lambda places: chance(_equal_ends(places, stages)))
        return choices[found] if found < len(choices) else None

    if (at_once := smallest(1)) is None:
        return None
    step = FEWEST_TO_GENERALISE * max(1, layout.team / layout.papers_per_rater)
    stages = max(1, min(most_stages, int(at_once // step)))
    if (places := smallest(stages)) is None:
        stages, places = 1, at_once
    study = _Simulation(layout, difference, _equal_ends(places, stages), spending)
    greatest = layout.size(places, study.power())
    # Where the items run out, the ratings that are left go to them a second time, and then a third.
    ratings = greatest.outputs_read // layout.systems
    repeated = max(0, min(greatest.items, ratings - greatest.items))

    def cost(means: Floats) -> Cost:
        share = study.share_read(means)
        return Cost(share * greatest.outputs_read, share * greatest.rater_hours)

    return StagedPlan(
        ends=tuple(study.ends),
        spending=spending,
        items_once=greatest.items - repeated,
        items_repeated=repeated,
        repeated_share=repeated / greatest.items,
        ratings_per_repeated_item=max(REPEATED_RATINGS, math.ceil(ratings / greatest.items)),
        greatest=greatest,
        expected=cost(study.typical_means()),
        if_equal=cost(np.zeros(layout.systems)),
        if_far_apart=cost(2 * difference * np.arange(layout.systems, dtype=np.float64)),
    )


def expected_share(layout: Layout, difference: float, ends: Sequence[int], spending: Spending) -> float:
    """Return the share of its greatest cost that a study with these stages is expected to spend.

    `ends` holds the places that are done after each stage. The systems' true means are taken to be normal, with
    the difference as their SD.
    """
    study = _Simulation(layout, difference, ends, spending)
    return study.share_read(study.typical_means())


def _equal_ends(places: int, stages: int) -> list[int]:
    return [round(places * stage / stages) for stage in range(1, stages + 1)]


class _Simulation:
    """Draws a study's estimates at every look. The seed is fixed, so that a plan is always the same."""

    def __init__(self, layout: Layout, difference: float, ends: Sequence[int], spending: Spending) -> None:
        self.systems, self.difference, self.ends = layout.systems, difference, ends
        self.bounds = Bounds(tuple(end / ends[-1] for end in ends), spending, layout.systems)
        spreads = [layout.spread(end) for end in ends]
        self.se, self.df = np.array([(spread.se, spread.df) for spread in spreads]).T
        self.studies = max(_FEWEST_STUDIES, _DRAWS // math.comb(self.systems, 2))

    def power(self) -> float:
        rng = np.random.default_rng(0)
        estimates = self.difference + self._errors(rng, (_DRAWS,))
        is_different, is_settled = self._settle(rng, estimates)
        first = is_settled.argmax(axis=-1)[:, None]
        return float(np.take_along_axis(is_different & (estimates > 0), first, -1).mean())

    def typical_means(self) -> Floats:
        return np.random.default_rng(1).normal(0, self.difference, (self.studies, self.systems))

    def share_read(self, means: Floats) -> float:
        """Return the share of all the outputs that are read before their systems retire."""
        rng = np.random.default_rng(0)
        a, b = np.array(list(combinations(range(self.systems), 2))).T
        systems = means[..., None] + self._errors(rng, (self.studies, self.systems)) / math.sqrt(2)
        is_settled = self._settle(rng, systems[:, a] - systems[:, b])[1]
        last: Codes = np.where(is_settled.any(axis=-1), is_settled.argmax(axis=-1), len(self.ends) - 1)
        retired = np.array([last[:, (a == each) | (b == each)].max(axis=1) for each in range(self.systems)])
        return float(np.array(self.bounds.looks)[retired].mean())

    def _errors(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        """Draw a difference's errors at each look (the last axis), whose information has independent increments."""
        information = np.maximum.accumulate(self.se**-2.0)
        steps = rng.standard_normal((*shape, len(self.ends))) * np.sqrt(np.diff(information, prepend=0))
        return np.asarray(steps.cumsum(axis=-1) / information)

    def _settle(self, rng: np.random.Generator, estimates: Floats) -> tuple[Mask, Mask]:
        """Say at which looks a pair is different, and at which it is different or equivalent."""
        df = np.maximum(self.df, 1)
        # Wilson and Hilferty's chi-square: the same draws then serve every size, and power rises smoothly with it.
        gained = np.sqrt(np.diff(np.maximum.accumulate(df), prepend=0))
        luck = (rng.standard_normal(estimates.shape) * gained).cumsum(axis=-1) / np.sqrt(df)
        se = self.se * np.maximum(1 - 2 / (9 * df) + luck * np.sqrt(2 / (9 * df)), 0) ** 1.5
        is_tested, size = self.df >= FEWEST_TO_GENERALISE - 1, np.abs(estimates)
        is_different = is_tested & (size > as_t(np.array(self.bounds.different), df) * se)
        is_equivalent = is_tested & (size + as_t(np.array(self.bounds.equivalent), df) * se < self.difference)
        return is_different, is_different | is_equivalent
