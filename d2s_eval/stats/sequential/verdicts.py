"""Verdicts that allow for the looks, from repeated confidence intervals (Jennison and Turnbull, 1989).

All the looks' intervals hold the truth at once, whatever made the study stop. A pair is different once one of them
excludes zero, and equivalent once a look's one-sided limits lie inside the margin.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from d2s_eval.stats.tukey import ALPHA, equivalence_level, own_error_contrast, pair_level

# One pair's levels at which bounds are tabulated, for p values. A smaller level is taken as the last.
_LEVELS = (0.999, 0.7, 0.4, 0.2, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5, 1e-7, 1e-10, 1e-14)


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
        single, staged = _bounds_by_level(self)
        equally_rare = float(np.interp(deviate, staged[:, stage - 1], single, left=0))
        return own_error_contrast(equally_rare, 1, math.inf, self.systems)["p"]


@lru_cache(maxsize=64)
def _bounds_by_level(bounds: Bounds) -> tuple[Floats, Floats]:
    """Tabulate a single look's bound and the stages' bounds. The verdicts' own level is among them, to be exact."""
    levels = sorted({*_LEVELS, pair_level(bounds.systems)}, reverse=True)
    staged = [critical_values(bounds.looks, level, bounds.spending) for level in levels]
    return -special.ndtri(np.array(levels) / 2), np.array(staged)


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
        for look in self._looks(claim):
            low, high = look.limits(self.bounds.different)
            if low > 0 or high < 0:
                return "different", look.stage
            if self._is_equivalent(look):
                return "equivalent", look.stage
        return "open", None

    def verdict(self, claim: Claim) -> StoppedPair:
        general, panel = self._test("holds"), self._test("these_raters")
        outcome: Outcome = "not_shown"
        if general and general["p"] < ALPHA:
            outcome = "holds"
        elif panel and panel["p"] < ALPHA:
            outcome = "these_raters"
        elif any(map(self._is_equivalent, self._looks(claim))) and abs(self.estimate) < (self.margin or 0):
            outcome = "equivalent"
        return StoppedPair(outcome, self.estimate, general, panel, self.settled(claim)[1])

    def _looks(self, claim: Claim) -> list[_Look]:
        return [
            _Look(stage, errors.estimate, spread)
            for stage, errors in self.errors.items()
            if (spread := errors.general if claim == "holds" else errors.panel)
        ]

    def _test(self, claim: Claim) -> Estimate | None:
        """Give the latest look's interval, whose limit nearer zero is raised by any earlier look that excluded zero.

        Other limits of the early looks would be valid too, but their few ratings make them the least reliable.
        """
        if not (looks := self._looks(claim)):
            return None
        estimate, (low, high) = self.estimate, looks[-1].limits(self.bounds.different)
        agreeing = [look for look in looks if look.estimate * estimate > 0]
        for earlier_low, earlier_high in (look.limits(self.bounds.different) for look in agreeing):
            if earlier_low > 0:
                low = max(low, earlier_low)
            elif earlier_high < 0:
                high = min(high, earlier_high)
        p = min((self.bounds.p_value(look.deviate, look.stage) for look in agreeing), default=1.0)
        return {"estimate": estimate, "p": p, "ci_low": min(low, estimate), "ci_high": max(high, estimate)}

    def _is_equivalent(self, look: _Look) -> bool:
        widened = replace(look, spread=self.errors[look.stage].for_equivalence(look.spread))
        return max(map(abs, widened.limits(self.bounds.equivalent))) < (self.margin or 0)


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
