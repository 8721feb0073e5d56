"""Verdicts that allow for the looks, from repeated confidence intervals (Jennison and Turnbull, 1989).

All the looks' intervals hold the truth at once, and so does their intersection, whatever made the study stop.
A pair is different once that excludes zero, and equivalent once the one-sided limits lie inside the margin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import special

from d2s_eval.stats.clustered import Spread
from d2s_eval.stats.frames import Floats
from d2s_eval.stats.pairs import PairErrors, Pairs
from d2s_eval.stats.schema import Estimate, Outcome
from d2s_eval.stats.sequential.bounds import critical_values
from d2s_eval.stats.sequential.rule import Claim, Rule, Spending
from d2s_eval.stats.stopping import Stopped, StoppedPair
from d2s_eval.stats.tukey import ALPHA, equivalence_level, pair_level

# The levels at which bounds are tabulated, for p values. A smaller p is given as the first.
_LEVELS = (
    1e-12,
    1e-9,
    1e-7,
    1e-5,
    1e-4,
    1e-3,
    0.003,
    0.01,
    0.025,
    ALPHA,
    0.1,
    0.2,
    0.35,
    0.5,
    0.7,
    0.9,
    0.99,
)


@dataclass(frozen=True)
class Bounds:
    """Each look's bounds for one pair's z, such that all the pairs of `systems` systems share the error rate."""

    looks: tuple[float, ...]
    spending: Spending
    systems: int

    @property
    def different(self) -> tuple[float, ...]:
        return critical_values(self.looks, pair_level(self.systems), self.spending)

    @property
    def equivalent(self) -> tuple[float, ...]:
        return critical_values(self.looks, 2 * equivalence_level(self.systems), self.spending)

    def p_value(self, deviate: float, stage: int) -> float:
        """Return the smallest error rate at which `deviate` would have crossed this stage's bound."""
        bounds = _bounds_by_level(self)[::-1, stage - 1]
        probits = special.ndtri(np.array(_LEVELS[::-1]) / 2)
        return float(2 * special.ndtr(np.interp(deviate, bounds, probits, left=0)))


@lru_cache(maxsize=64)
def _bounds_by_level(bounds: Bounds) -> Floats:
    levels = (pair_level(bounds.systems, level) for level in _LEVELS)
    return np.array([critical_values(bounds.looks, level, bounds.spending) for level in levels])


def as_t(bound: float | Floats, df: float | Floats) -> Floats:
    """Turn a bound for z into the bound for t that has the same tail."""
    return np.asarray(-special.stdtrit(df, special.ndtr(-np.asarray(bound))))


@dataclass(frozen=True)
class _Look:
    stage: int
    estimate: float
    spread: Spread

    def limits(self, bounds: Sequence[float]) -> tuple[float, float]:
        reach = float(as_t(bounds[self.stage - 1], self.spread.df)) * self.spread.se
        return self.estimate - reach, self.estimate + reach

    @property
    def deviate(self) -> float:
        return -float(special.ndtri(special.stdtr(self.spread.df, -abs(self.estimate) / self.spread.se)))


class Course:
    """One pair's estimates at the looks that brought it new ratings.

    Bounds can fall from look to look, so a retired pair's old ratings must not be held against the later ones.
    """

    def __init__(self, pair: tuple[str, str], looks: Sequence[Pairs], bounds: Bounds, margin: float | None):
        self.bounds, self.margin = bounds, margin
        self.errors: dict[int, PairErrors] = {}
        ratings = 0
        for stage, pairs in enumerate(looks, 1):
            if pair in pairs and pairs[pair].n_ratings > ratings:
                self.errors[stage], ratings = pairs[pair], pairs[pair].n_ratings

    @property
    def estimate(self) -> float:
        return self.errors[max(self.errors)].estimate

    def settled(self, claim: Claim) -> tuple[Literal["open", "different", "equivalent"], int | None]:
        """Say what settled the pair first, and at which stage."""
        looks = self._looks(claim)
        for count, look in enumerate(looks, 1):
            low, high = look.limits(self.bounds.different)
            if low > 0 or high < 0:
                return "different", look.stage
            if self._is_within_margin(looks[:count]):
                return "equivalent", look.stage
        return "open", None

    def verdict(self, claim: Claim) -> StoppedPair:
        general, panel = self._test("holds"), self._test("these_raters")
        outcome: Outcome = "not_shown"
        if general and general["p"] < ALPHA:
            outcome = "holds"
        elif panel and panel["p"] < ALPHA:
            outcome = "these_raters"
        elif self._is_within_margin(self._looks(claim)):
            outcome = "equivalent"
        return StoppedPair(outcome, self.estimate, general, panel, self.settled(claim)[1])

    def _looks(self, claim: Claim) -> list[_Look]:
        return [
            _Look(stage, errors.estimate, spread)
            for stage, errors in self.errors.items()
            if (spread := errors.general if claim == "holds" else errors.panel)
        ]

    def _test(self, claim: Claim) -> Estimate | None:
        """Test the latest estimate. A look that pointed the other way is no evidence for it."""
        if not (looks := self._looks(claim)):
            return None
        low, high = _interval(looks, self.bounds.different, self.estimate)
        agreeing = (look for look in looks if look.estimate * self.estimate > 0)
        p = min((self.bounds.p_value(look.deviate, look.stage) for look in agreeing), default=1.0)
        return {"estimate": self.estimate, "p": p, "ci_low": low, "ci_high": high}

    def _is_within_margin(self, looks: Sequence[_Look]) -> bool:
        if self.margin is None or not looks:
            return False
        low, high = _interval(looks, self.bounds.equivalent, looks[-1].estimate)
        return -self.margin < low and high < self.margin


def _interval(looks: Sequence[_Look], bounds: Sequence[float], latest: float) -> tuple[float, float]:
    """Intersect the looks' intervals. In the rare case that this leaves out the latest estimate, reach it."""
    lows, highs = zip(*(look.limits(bounds) for look in looks), strict=True)
    return min(max(lows), latest), max(min(highs), latest)


def final_verdicts(rule: Rule, looks: Sequence[Pairs], margin: float | None) -> Stopped:
    """Judge every pair on all the looks so far. A question that has no say in the stopping allows for it too."""
    if len(looks) > len(rule.looks):
        raise ValueError(f"The answers reach stage {len(looks)}, but the rule has only {len(rule.looks)}.")
    pairs = dict.fromkeys(pair for each in looks for pair in each)
    bounds = Bounds(rule.looks, rule.spending, max(2, len({system for pair in pairs for system in pair})))
    summary = {
        "looks": rule.looks,
        "spending": rule.spending,
        "stages_run": len(looks),
        "decides": margin is not None,
        "alpha_a_pair": pair_level(bounds.systems),
        "bounds": bounds.different,
        "equivalence_bounds": bounds.equivalent,
    }
    verdicts = {pair: Course(pair, looks, bounds, margin).verdict(rule.claim) for pair in pairs}
    return Stopped(verdicts, summary, rule.claim)
