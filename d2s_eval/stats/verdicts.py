"""The tests of each pair of systems on scores, from which `outcomes.py` names its verdict.

A wrong "holds" is the worst mistake, so the mixed model's contrast has to pass three further checks:

- It rests on at least three raters and three papers (or items).
- Its degrees of freedom are no more than those raters and papers provide. Satterthwaite's can be hundreds
  with four papers, whenever the papers' variance happens to be estimated as zero.
- The pair's own differences, paper by paper and rater by rater, support it. The model pools variances over
  systems, which flatters a pair that varies more than the others.

Where the model is too slow to fit, or a pair shares few of its items, errors clustered both ways take its place.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from d2s_eval.stats.anova import paired_contrast
from d2s_eval.stats.clustered_verdicts import clustered_tests, too_few
from d2s_eval.stats.frames import Floats, Mask, Scores
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.outcomes import Family, without_se
from d2s_eval.stats.pairs import PairErrors, Pairs
from d2s_eval.stats.rounds import Rounds
from d2s_eval.stats.schema import Contrast, Estimate, Model, Overlap, Tested, Tests, TTest, WithinRounds
from d2s_eval.stats.tukey import ALPHA, contrast

MOST_REFITS = 12  # The most sets of shared items that each get a model of their own.
MOST_RATINGS_REFITTED = 20_000
FEW_SYSTEMS = 4


class Overlaps:
    """Finds the items and raters that two systems share."""

    def __init__(self, scores: Scores) -> None:
        self.names, self.means = scores.system.names, scores.means(scores.item)
        self.rated = ~np.isnan(self.means)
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

    def shares_most(self, a: int, b: int) -> bool:
        """Say whether at least half of one system's items were rated for the other too."""
        pair = self.rated[:, [a, b]]
        return bool(2 * pair.all(axis=1).sum() >= pair.sum(axis=0).min())

    def contradict(self, a: int, b: int, estimate: float) -> bool:
        """Say whether a pair's shared items show the opposite of an estimate from all the ratings."""
        both = self.means[self.rated[:, a] & self.rated[:, b]]
        test = paired_contrast(both[:, a], both[:, b], len(self.names))
        return bool(test and test["p"] < ALPHA and test["estimate"] * estimate <= 0)


def compare_pairs(scores: Scores, pairs: Pairs, tukey: Sequence[Contrast], model: Model) -> list[Tested]:
    """Test each pair. One with different items is tested on those that it shares, if they are most.

    `pairs`, `tukey` and `model` come from all of `scores`. `tukey` may be empty.
    """
    names, overlaps = scores.system.names, Overlaps(scores)
    found = {pair: overlaps.of(*pair) for pair in combinations(range(len(names)), 2)}
    apart = {
        pair for pair, (each, _) in found.items() if not each["same_items"] and not each["independent_items"]
    }
    parts = {pair: found[pair][1].tobytes() for pair in apart if overlaps.shares_most(*pair)}
    if len(set(parts.values())) > MOST_REFITS or len(scores) > MOST_RATINGS_REFITTED:
        parts = {}
    everything = _Evidence(scores, tukey, model, len(names))
    refits: dict[bytes, _Evidence] = {}
    tested: list[Tested] = []
    for (a, b), (overlap, shared) in found.items():
        errors = pairs[names[a], names[b]]
        if key := parts.get((a, b)):
            if key not in refits:
                on_all_of_them: Mask = np.asarray(overlaps.rated[shared].all(axis=0))
                part = scores.where(shared[scores.item.codes] & on_all_of_them[scores.system.codes])
                # A model that was skipped for the whole is skipped for its parts.
                refit = fit_mixed_model(part) if model["status"] == "ok" else model
                refits[key] = _Evidence(part, [], refit, len(names))
            tests, overlap["on_shared_items"] = refits[key].test(names[a], names[b], errors), True
        elif (a, b) in apart:
            tests = _without_model(errors, model, len(names))
            if overlaps.contradict(a, b, errors.estimate):
                tests |= {"general": None, "these": None, "untested": "contradicted"}
        else:
            tests = everything.test(names[a], names[b], errors)
        tested.append({**overlap, **tests})
    return tested


def compare_pairs_within_rounds(rounds: Rounds, pairs: Pairs, within: WithinRounds) -> list[Tested]:
    """Test each pair where rounds show subsets. Every round helps, through the rivals that both systems met."""
    scores, names, model = rounds.scores, rounds.scores.system.names, within["model"]
    clusters = scores.rater, scores.source
    rated, present = (scores.counts(factor) > 0 for factor in (scores.item, scores.source))
    influences = [rounds.left_over(factor) @ rounds.inverse for factor in clusters]
    tukey, contrasts = _by_pair(within["tukey"]), _by_pair(model.get("contrasts", []))
    tested: list[Tested] = []
    for a, b in combinations(range(len(names)), 2):
        overlap, errors = overlap_of(names, rated, a, b), pairs[names[a], names[b]]
        sources = int(present[:, [a, b]].all(axis=1).sum())
        if not overlap["n_items"] or sources < FEWEST_TO_GENERALISE <= errors.n_sources:
            overlap["independent_items"] = True
            tested.append({**overlap, **_without_model(errors, model, len(names))})
            continue
        by_rater, by_source = (influence[:, a] - influence[:, b] for influence in influences)
        case = _Case(
            these=tukey.get((names[a], names[b])),
            fitted=contrasts.get((names[a], names[b])),
            raters=errors.n_raters,
            sources=sources,
            own_ses=(_clustered_se(by_rater, errors.n_raters), _clustered_se(by_source, sources)),
            own_family=own_family(len(names), subsets=True),
        )
        tested.append({**overlap, **_tests(case, errors, model["status"], len(names), len(names))})
    return tested


def own_family(systems: int, *, subsets: bool = False) -> int:
    """Return how many systems the tests on a pair's own errors are adjusted for.

    Among many systems, an erratic one is in too many pairs to go unadjusted. Among few, that costs only power.
    """
    return systems if subsets or systems > FEW_SYSTEMS else 2


def overlap_of(names: Sequence[str], rated: Mask, a: int, b: int) -> Overlap:
    return {
        "a": names[a],
        "b": names[b],
        "same_items": np.array_equal(rated[:, a], rated[:, b]),
        "n_items": int((rated[:, a] & rated[:, b]).sum()),
        "on_shared_items": False,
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

    def test(self, a: str, b: str, errors: PairErrors) -> Tests:
        pair = [self.systems.index(a), self.systems.index(b)]
        by_rater, by_source = self.by_rater[:, pair], self.by_source[:, pair]
        both = by_rater[~np.isnan(by_rater).any(axis=1)]
        case = _Case(
            these=self.tukey.get((a, b)) or paired_contrast(both[:, 0], both[:, 1], self.family),
            fitted=self.contrasts.get((a, b)),
            raters=_fewest_rated(by_rater),
            sources=_fewest_rated(by_source),
            own_ses=(_own_se(by_rater), _own_se(by_source)),
            own_family=own_family(self.family),
        )
        return _tests(case, errors, self.status, len(self.systems), self.family)


@dataclass(frozen=True)
class _Case:
    """The tests and counts from which one pair's verdict is decided."""

    these: TTest | None
    fitted: TTest | None  # The mixed model's contrast.
    raters: int
    sources: int
    own_ses: tuple[float, float]  # By rater and by source; zero where there is none.
    own_family: int


def _tests(case: _Case, errors: PairErrors, status: str, fitted_systems: int, family: int) -> Tests:
    these = without_se(case.these) if case.these else None
    untested = too_few(case.raters, case.sources)
    if status == "clustered_instead" and not untested:
        return {**clustered_tests(errors, Family(family)), "these": these}
    general = (
        _general_test(case, case.fitted, fitted_systems, family) if case.fitted and not untested else None
    )
    return {
        "method": "mixed_model",
        "untested": untested or (None if general else status),
        "n_raters": case.raters,
        "n_sources": case.sources,
        "general": general,
        "these": these,
    }


def _without_model(errors: PairErrors, model: Model, family: int) -> Tests:
    """Test a pair on all the ratings. Whatever kept the model from being fitted, but for size, rules out "holds"."""
    tests = clustered_tests(errors, Family(family))
    if tests["general"] and model["status"] not in ("ok", "clustered_instead"):
        tests["general"], tests["untested"] = None, model["status"]
    return tests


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
