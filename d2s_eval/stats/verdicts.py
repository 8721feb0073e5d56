"""One verdict for each pair of systems: the difference holds, holds only on these items, or was not shown.

A wrong "holds" is the worst mistake, so the mixed model's contrast has to pass three further checks:

- It rests on at least three raters and three papers (or items).
- Its degrees of freedom are no more than those raters and papers provide. Satterthwaite's can be hundreds
  with four papers, whenever the papers' variance happens to be estimated as zero.
- The pair's own differences, paper by paper and rater by rater, support it. The model pools variances over
  systems, which flatters a pair that varies more than the others.

No verdict goes against the standings. A test on part of the ratings, such as a pair's shared items, counts only
if all the ratings put the pair in the same order.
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
from d2s_eval.stats.rounds import Rounds
from d2s_eval.stats.schema import (
    Contrast,
    Decision,
    Estimate,
    Model,
    Outcome,
    Overlap,
    PairVerdict,
    Standing,
    TStatistic,
    TTest,
    WithinRounds,
)
from d2s_eval.stats.tukey import ALPHA, contrast

FEW_SYSTEMS = 4


class Overlaps:
    """Finds the items and raters that two systems share."""

    def __init__(self, scores: Scores) -> None:
        self.names, self.rated = scores.system.names, scores.counts(scores.item) > 0
        self.seen = scores.counts(scores.rater) > 0
        self.own_sources = (scores.counts(scores.source) > 0).sum(axis=0)
        self.source_of_item = np.zeros(len(scores.item), np.intp)
        self.source_of_item[scores.item.codes] = scores.source.codes

    def of(self, a: int, b: int) -> tuple[Overlap, Mask]:
        """Describe a pair's overlap, and mark its shared items. Too few of them make the items independent."""
        shared, overlap = self.rated[:, a] & self.rated[:, b], overlap_of(self.names, self.rated, a, b)
        in_common = len(np.unique(self.source_of_item[shared]))
        if not in_common or in_common < FEWEST_TO_GENERALISE <= self.own_sources[[a, b]].min():
            overlap["independent_items"] = True
        overlap["independent_raters"] = not (self.seen[:, a] & self.seen[:, b]).any()
        return overlap, shared


def judge_pairs(
    scores: Scores, standings: Sequence[Standing], tukey: Sequence[Contrast], model: Model
) -> list[PairVerdict]:
    """Judge each pair on the items that it shares, or else as rated on independent items.

    `standings`, `tukey` and `model` come from all of `scores`. `tukey` may be empty.
    """
    names, means = scores.system.names, _means(standings)
    overlaps = Overlaps(scores)
    everything = _Evidence(scores, tukey, model, len(names))
    refits: dict[bytes, _Evidence] = {}
    # A model that was skipped for the whole is skipped for its parts.
    refit: Callable[[Scores], Model] = fit_mixed_model if model["status"] == "ok" else lambda _: model
    verdicts: list[PairVerdict] = []
    for a, b in combinations(range(len(names)), 2):
        (overlap, shared), evidence = overlaps.of(a, b), everything
        if not overlap["same_items"] and not overlap["independent_items"]:
            if shared.tobytes() not in refits:
                on_all_of_them: Mask = np.asarray(overlaps.rated[shared].all(axis=0))
                part = scores.where(shared[scores.item.codes] & on_all_of_them[scores.system.codes])
                refits[shared.tobytes()] = _Evidence(part, [], refit(part), len(names))
            evidence = refits[shared.tobytes()]
        verdicts.append({**overlap, **evidence.judge(names[a], names[b], means[names[a]] - means[names[b]])})
    return verdicts


def judge_within_rounds(
    rounds: Rounds, standings: Sequence[Standing], within: WithinRounds
) -> list[PairVerdict]:
    """Judge each pair where rounds show subsets. Every round helps, through the rivals that both systems met."""
    scores, names, model = rounds.scores, rounds.scores.system.names, within["model"]
    clusters, means = (scores.rater, scores.source), _means(standings)
    rated, seen, present = (scores.counts(factor) > 0 for factor in (scores.item, *clusters))
    influences = [rounds.left_over(factor) @ rounds.inverse for factor in clusters]
    tukey, contrasts = _by_pair(within["tukey"]), _by_pair(model.get("contrasts", []))
    verdicts: list[PairVerdict] = []
    for a, b in combinations(range(len(names)), 2):
        overlap, overall = overlap_of(names, rated, a, b), means[names[a]] - means[names[b]]
        if not overlap["n_items"]:
            verdicts.append({**overlap, **untested_pair("no_shared_items", overall, 0, 0)})
            continue
        raters, sources = int(seen[:, [a, b]].sum(axis=0).min()), int(present[:, [a, b]].all(axis=1).sum())
        by_rater, by_source = (influence[:, a] - influence[:, b] for influence in influences)
        case = _Case(
            overall=overall,
            these=tukey.get((names[a], names[b])),
            fitted=contrasts.get((names[a], names[b])),
            raters=raters,
            sources=sources,
            own_ses=(_clustered_se(by_rater, raters), _clustered_se(by_source, sources)),
            own_family=own_family(len(names), subsets=True),
        )
        verdicts.append({**overlap, **_decide(case, model["status"], len(names), len(names))})
    return verdicts


def own_family(systems: int, *, subsets: bool = False) -> int:
    """Return how many systems the tests on a pair's own errors are adjusted for.

    Among many systems, an erratic one is in too many pairs to go unadjusted. Among few, that costs only power.
    """
    return systems if subsets or systems > FEW_SYSTEMS else 2


def _means(standings: Sequence[Standing]) -> dict[str, float]:
    return {row["system"]: row["estimate"] or 0 for row in standings}


def overlap_of(names: Sequence[str], rated: Mask, a: int, b: int) -> Overlap:
    return {
        "a": names[a],
        "b": names[b],
        "same_items": np.array_equal(rated[:, a], rated[:, b]),
        "n_items": int((rated[:, a] & rated[:, b]).sum()),
        "independent_items": False,
        "independent_raters": False,
    }


def _by_pair(tests: Sequence[Contrast]) -> dict[tuple[str, str], Contrast]:
    return {(test["a"], test["b"]): test for test in tests}


class _Evidence:
    """Both analyses of one set of ratings. `family` is the number of systems that tests are adjusted for."""

    def __init__(self, scores: Scores, tukey: Sequence[Contrast], model: Model, family: int) -> None:
        self.systems, self.family, self.status = scores.system.names, family, model["status"]
        self.by_rater, self.by_source = scores.means(scores.rater), scores.means(scores.source)
        self.tukey, self.contrasts = _by_pair(tukey), _by_pair(model.get("contrasts", []))

    def judge(self, a: str, b: str, overall: float) -> Decision:
        pair = [self.systems.index(a), self.systems.index(b)]
        by_rater, by_source = self.by_rater[:, pair], self.by_source[:, pair]
        both = by_rater[~np.isnan(by_rater).any(axis=1)]
        case = _Case(
            overall=overall,
            these=self.tukey.get((a, b)) or paired_contrast(both[:, 0], both[:, 1], self.family),
            fitted=self.contrasts.get((a, b)),
            raters=_fewest_rated(by_rater),
            sources=_fewest_rated(by_source),
            own_ses=(_own_se(by_rater), _own_se(by_source)),
            own_family=own_family(self.family),
        )
        return _decide(case, self.status, len(self.systems), self.family)


@dataclass(frozen=True)
class _Case:
    """The tests and counts from which one pair's verdict is decided."""

    overall: float  # The difference in the standings.
    these: TTest | None
    fitted: TTest | None  # The mixed model's contrast.
    raters: int
    sources: int
    own_ses: tuple[float, float]  # By rater and by source; zero where there is none.
    own_family: int

    def contradicts(self, test: Estimate | None) -> bool:
        """Say whether a test finds a difference that the standings do not show."""
        return test is not None and test["p"] < ALPHA and test["estimate"] * self.overall <= 0


def _decide(case: _Case, status: str, fitted_systems: int, family: int) -> Decision:
    these, general, untested = None if case.contradicts(case.these) else case.these, None, None
    if case.raters < FEWEST_TO_GENERALISE:
        untested = "too_few_raters"
    elif case.sources < FEWEST_TO_GENERALISE:
        untested = "too_few_sources"
    elif case.fitted:
        general = _general_test(case, case.fitted, fitted_systems, family)
    else:
        untested = status
    if case.contradicts(general):
        return untested_pair("contradicted", case.overall, case.raters, case.sources)

    outcome: Outcome
    if general and general["p"] < ALPHA:
        outcome, estimate = "holds", general["estimate"]
    elif these and these["p"] < ALPHA:
        outcome, estimate = "these_only", these["estimate"]
    else:
        tested = general or these
        outcome, estimate = "not_shown", tested["estimate"] if tested else case.overall
    return {
        "outcome": outcome,
        "untested": untested,
        "estimate": estimate,
        "n_raters": case.raters,
        "n_sources": case.sources,
        "general": general,
        "these": _without_se(these) if these else None,
    }


def untested_pair(reason: str, estimate: float, raters: int, sources: int) -> Decision:
    return {
        "outcome": "not_shown",
        "untested": reason,
        "estimate": estimate,
        "n_raters": raters,
        "n_sources": sources,
        "general": None,
        "these": None,
    }


def _general_test(case: _Case, fitted: TTest, fitted_systems: int, family: int) -> Estimate:
    """Return the most cautious of the model's test and the tests on the pair's own errors."""
    df = min(fitted["df"], (min(case.raters, case.sources) - 1) * (fitted_systems - 1))
    tests = [contrast(fitted["estimate"], fitted["se"], df, family)]
    if fitted_systems > 2:
        spreads = zip(case.own_ses, (case.raters, case.sources), strict=True)
        tests += [contrast(fitted["estimate"], se, count - 1, case.own_family) for se, count in spreads if se]
    return {
        "estimate": fitted["estimate"],
        "p": max(test["p"] for test in tests),
        "ci_low": min(test["ci_low"] for test in tests),
        "ci_high": max(test["ci_high"] for test in tests),
    }


def _without_se(test: TTest) -> TStatistic:
    return {
        "estimate": test["estimate"],
        "df": test["df"],
        "t": test["t"],
        "p": test["p"],
        "ci_low": test["ci_low"],
        "ci_high": test["ci_high"],
    }


def _fewest_rated(means: Floats) -> int:
    return int((~np.isnan(means)).sum(axis=0).min())


def _clustered_se(influence: Floats, clusters: int) -> float:
    return math.sqrt(influence @ influence * clusters / (clusters - 1)) if clusters > 1 else 0.0


def _own_se(means: Floats) -> float:
    """Return the standard error of two columns' difference: paired where rows have both, Welch's where not."""
    n = (~np.isnan(means)).sum(axis=0)
    if n.min() < 2:
        return 0.0
    influence = np.nan_to_num(means - np.nanmean(means, axis=0)) / np.sqrt(n * (n - 1))
    return math.sqrt(((influence[:, 0] - influence[:, 1]) ** 2).sum())
