"""One verdict for each pair of systems: the difference holds, holds only on these items, or was not shown.

A wrong "holds" is the worst mistake, so the mixed model's contrast has to pass three further checks:

- It rests on at least three raters and three papers (or items).
- Its degrees of freedom are no more than those raters and papers provide. Satterthwaite's can be hundreds
  with four papers, whenever the papers' variance happens to be estimated as zero.
- The pair's own differences, paper by paper and rater by rater, support it. The model pools variances over
  systems, which flatters a pair that varies more than the others.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from d2s_eval.stats.anova import paired_contrast
from d2s_eval.stats.frames import Floats, Mask, Scores
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.results import Result
from d2s_eval.stats.rounds import Rounds
from d2s_eval.stats.tukey import ALPHA, contrast

FEW_SYSTEMS = 4


def judge_pairs(scores: Scores, anova: Result, model: Result) -> list[Result]:
    """`anova` and `model` are the two analyses of all of `scores`."""
    rated = scores.counts(scores.item) > 0
    names = scores.system.names
    everything = _Evidence(scores, anova, model, len(names))
    refits: dict[bytes, _Evidence] = {}
    # A model that was skipped for the whole is skipped for its parts.
    refit: Callable[[Scores], Result] = fit_mixed_model if model["status"] == "ok" else lambda _: model
    verdicts = []
    for a, b in combinations(range(len(names)), 2):
        shared, verdict = rated[:, a] & rated[:, b], _pair(names, rated, a, b)
        same_items = verdict["same_items"]
        if not shared.any():
            verdicts.append(verdict | _NOTHING_SHARED)
            continue
        if not same_items and shared.tobytes() not in refits:
            on_all_of_them: Mask = np.asarray(rated[shared].all(axis=0))
            part = scores.where(shared[scores.item.codes] & on_all_of_them[scores.system.codes])
            refits[shared.tobytes()] = _Evidence(part, {}, refit(part), len(names))
        evidence = everything if same_items else refits[shared.tobytes()]
        verdicts.append(verdict | evidence.judge(names[a], names[b]))
    return verdicts


def judge_within_rounds(rounds: Rounds, within: Result) -> list[Result]:
    """Where rounds show subsets, every round helps to compare a pair, through the rivals that both met."""
    scores, names, model = rounds.scores, rounds.scores.system.names, within["model"]
    clusters = scores.rater, scores.source
    rated, seen, present = (scores.counts(factor) > 0 for factor in (scores.item, *clusters))
    influences = [rounds.left_over(factor) @ rounds.inverse for factor in clusters]
    tukey, contrasts = _by_pair(within["tukey"]), _by_pair(model.get("contrasts", []))
    verdicts = []
    for a, b in combinations(range(len(names)), 2):
        verdict = _pair(names, rated, a, b)
        if not verdict["n_items"]:
            verdicts.append(verdict | _NOTHING_SHARED)
            continue
        raters, sources = int(seen[:, [a, b]].sum(axis=0).min()), int(present[:, [a, b]].all(axis=1).sum())
        by_rater, by_source = (influence[:, a] - influence[:, b] for influence in influences)
        case = _Case(
            estimate=within["means"][a]["mean"] - within["means"][b]["mean"],
            these=tukey.get((names[a], names[b])),
            fitted=contrasts.get((names[a], names[b])),
            raters=raters,
            sources=sources,
            own_ses=(_clustered_se(by_rater, raters), _clustered_se(by_source, sources)),
            own_family=own_family(len(names), subsets=True),
        )
        verdicts.append(verdict | _decide(case, model["status"], len(names), len(names)))
    return verdicts


def own_family(systems: int, *, subsets: bool = False) -> int:
    """How many systems the tests on a pair's own errors are adjusted for.

    Among many systems, an erratic one is in too many pairs to go unadjusted. Among few, that costs only power.
    """
    return systems if subsets or systems > FEW_SYSTEMS else 2


def _pair(names: Sequence[str], rated: Mask, a: int, b: int) -> Result:
    same_items, shared = np.array_equal(rated[:, a], rated[:, b]), rated[:, a] & rated[:, b]
    return {"a": names[a], "b": names[b], "same_items": same_items, "n_items": shared.sum()}


def _by_pair(tests: Sequence[Result]) -> dict[tuple[str, str], Result]:
    return {(test["a"], test["b"]): test for test in tests}


_NOTHING_SHARED: Result = {
    "outcome": "not_shown",
    "untested": "no_shared_items",
    "estimate": None,
    "n_raters": 0,
    "n_sources": 0,
    "general": None,
    "these": None,
}


class _Evidence:
    """Both analyses of one set of ratings. `family` is the number of systems that tests are adjusted for."""

    def __init__(self, scores: Scores, anova: Result, model: Result, family: int) -> None:
        self.systems, self.family, self.status = scores.system.names, family, model["status"]
        self.by_rater, self.by_source = scores.means(scores.rater), scores.means(scores.source)
        self.tukey, self.contrasts = _by_pair(anova.get("tukey", [])), _by_pair(model.get("contrasts", []))

    def judge(self, a: str, b: str) -> Result:
        pair = [self.systems.index(a), self.systems.index(b)]
        by_rater, by_source = self.by_rater[:, pair], self.by_source[:, pair]
        raters, sources = _fewest_rated(by_rater), _fewest_rated(by_source)
        both = by_rater[~np.isnan(by_rater).any(axis=1)]
        case = _Case(
            estimate=-np.diff(np.nanmean(by_rater, axis=0))[0],
            these=self.tukey.get((a, b)) or paired_contrast(both[:, 0], both[:, 1], self.family),
            fitted=self.contrasts.get((a, b)),
            raters=raters,
            sources=sources,
            own_ses=(_own_se(by_rater), _own_se(by_source)),
            own_family=own_family(self.family),
        )
        return _decide(case, self.status, len(self.systems), self.family)


@dataclass(frozen=True)
class _Case:
    """What is known of one pair."""

    estimate: float  # For where there is no test.
    these: Result | None
    fitted: Result | None  # The mixed model's contrast.
    raters: int
    sources: int
    own_ses: tuple[float, float]  # By rater and by source; zero where there is none.
    own_family: int


def _decide(case: _Case, status: str, fitted_systems: int, family: int) -> Result:
    these, general, untested = case.these, None, None
    if case.raters < FEWEST_TO_GENERALISE:
        untested = "too_few_raters"
    elif case.sources < FEWEST_TO_GENERALISE:
        untested = "too_few_sources"
    elif fitted := case.fitted:
        df = min(fitted["df"], (min(case.raters, case.sources) - 1) * (fitted_systems - 1))
        tests = [contrast(fitted["estimate"], fitted["se"], df, family)]
        if fitted_systems > 2:
            spreads = zip(case.own_ses, (case.raters, case.sources), strict=True)
            tests += [
                contrast(fitted["estimate"], se, count - 1, case.own_family) for se, count in spreads if se
            ]
        general = {
            "estimate": fitted["estimate"],
            "p": max(test["p"] for test in tests),
            "ci_low": min(test["ci_low"] for test in tests),
            "ci_high": max(test["ci_high"] for test in tests),
        }
    else:
        untested = status

    if general and general["p"] < ALPHA:
        outcome, estimate = "holds", general["estimate"]
    elif these and these["p"] < ALPHA:
        outcome, estimate = "these_only", these["estimate"]
    else:
        tested = general or these
        outcome, estimate = "not_shown", tested["estimate"] if tested else case.estimate
    return {
        "outcome": outcome,
        "untested": untested,
        "estimate": estimate,
        "n_raters": case.raters,
        "n_sources": case.sources,
        "general": general,
        "these": these and {key: these[key] for key in ("estimate", "df", "t", "p", "ci_low", "ci_high")},
    }


def _fewest_rated(means: Floats) -> int:
    return int((~np.isnan(means)).sum(axis=0).min())


def _clustered_se(influence: Floats, clusters: int) -> float:
    return math.sqrt(influence @ influence * clusters / (clusters - 1)) if clusters > 1 else 0.0


def _own_se(means: Floats) -> float:
    """The standard error of the difference of two columns: paired where rows have both, Welch's where not."""
    n = (~np.isnan(means)).sum(axis=0)
    if n.min() < 2:
        return 0.0
    influence = np.nan_to_num(means - np.nanmean(means, axis=0)) / np.sqrt(n * (n - 1))
    return math.sqrt(((influence[:, 0] - influence[:, 1]) ** 2).sum())
