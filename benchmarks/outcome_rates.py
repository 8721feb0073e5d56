"""How often the tests on a pair's own clustered errors are wrong, in simulated studies whose truth is known.

python -m benchmarks.outcome_rates scores     "these_raters", "holds" without the mixed model, and "equivalent"
python -m benchmarks.outcome_rates questions  "these_raters" for the other types of question
python -m benchmarks.outcome_rates needs      whether the raters that the report asks for settle a pair

A test counts as wrong even where a stronger outcome would have hidden it, so each rate is an upper bound.
"""

import argparse
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.question_rates import separate_items, verdicts_of
from benchmarks.simulated_answers import TYPES
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.clustered_verdicts import clustered_tests
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.needs import what_would_settle
from d2s_eval.stats.outcomes import Family
from d2s_eval.stats.pairs import PairErrors, pair_errors
from d2s_eval.stats.power import Variances
from d2s_eval.stats.schema import Estimate
from d2s_eval.stats.tukey import ALPHA, pair_level

MARGIN = 1.0
NO_TASTES = Variances(rater_system=0)
# `kept` is the share of ratings that are not missing at random. With `dropouts`, each rater stops at a random point.
DESIGNS: dict[str, dict[str, Any]] = {
    "1 rater, 30 items": separate_items(1, 30, 30),
    "3 raters, 60 items, one of 8 systems erratic": separate_items(3, 60, 60) | {"systems": 8, "erratic": 3},
    "3 raters, 5 papers, one of 6 erratic": {
        "raters": 3,
        "papers": 5,
        "papers_per_rater": 5,
        "items_per_rater": 20,
    }
    | {"systems": 6, "erratic": 3},
    "4 raters, dropouts, a fifth missing, erratic": separate_items(4, 60, 40)
    | {"erratic": 3, "dropouts": True, "kept": 0.8},
    "24 raters, 12 papers, dropouts, erratic": {"raters": 24, "papers": 12, "erratic": 3, "dropouts": True},
    "30 raters, one output a round, 200 items": separate_items(30, 200, 20) | {"shown": 1},
    "16 raters, 4 of 8 systems, 24 papers, erratic": separate_items(16, 24, 6)
    | {"systems": 8, "shown": 4, "erratic": 3},
    "200 raters, 2 of 6 systems, dropouts, erratic": separate_items(200, 300, 10)
    | {"systems": 6, "shown": 2, "erratic": 3, "dropouts": True},
}


def study(
    seed: int, *, systems: int = 4, gap: float = 0, dropouts: bool = False, kept: float = 1, **design: Any
) -> pd.DataFrame:
    """Simulate a study in which half the systems are `gap` better than the rest."""
    means = [gap * (system < systems // 2) for system in range(systems)]
    ratings, rng = simulate(seed, means=means, **design), np.random.default_rng([seed, 2])
    rater = pd.factorize(ratings.rater)[0]
    done = ratings.groupby("rater").cumcount() / np.bincount(rater)[rater]
    stops = rng.uniform(0.1, 1, rater.max() + 1)[rater] if dropouts else 1
    return ratings[(done < stops) & (rng.random(len(ratings)) < kept)]


def errors_in(ratings: pd.DataFrame) -> dict[tuple[str, str], PairErrors]:
    return pair_errors(read_scores(ratings, "score", "ratings"))


def any_passes(tests: Iterable[Estimate | None]) -> bool:
    return any(test and test["p"] < ALPHA for test in tests)


def false_findings(design: dict[str, Any], seeds: range) -> tuple[float, float, float]:
    """Return the shares of studies with a false "these_raters", a false "holds" and a false "equivalent".

    A panel's tastes are a true difference for that panel, so a test for the panel meets raters without any.
    """
    family, found = Family(design.get("systems", 4)), []
    tastes = NO_TASTES if design["raters"] < 3 else None
    for seed in seeds:
        panel = errors_in(study(seed, **design, variances=NO_TASTES))
        anyone = errors_in(study(seed, **design))
        apart = errors_in(study(seed, **design, gap=MARGIN, likert=False, variances=tastes))
        half = f"s{family.systems // 2:02}"
        found.append(
            (
                any_passes(map(family.test_panel, panel.values())),
                any_passes(clustered_tests(each, family)["general"] for each in anyone.values()),
                any_passes(
                    family.test_equivalence(each, MARGIN) for (a, b), each in apart.items() if a < half <= b
                ),
            )
        )
    these_raters, holds, equivalent = np.mean(found, axis=0)
    return these_raters, holds, equivalent


def scores(seeds: range) -> None:
    for name, design in DESIGNS.items():
        rates = false_findings(design, seeds)
        print("{}: these_raters {:.1%}, holds {:.1%}, equivalent {:.1%}".format(name, *rates), flush=True)


def questions(seeds: range) -> None:
    design = separate_items(2, 60, 60) | {"variances": NO_TASTES}
    for kind in TYPES:
        studies = (verdicts_of(kind, seed, mixed=False, **design) for seed in seeds)
        rate = np.mean([any_passes(verdict["panel"] for verdict in each) for each in studies])
        print(f"{kind}: these_raters {rate:.1%}", flush=True)


def needs(seeds: range) -> None:
    """Take the advice of a pilot of 5 raters, and repeat the study at that size with the pilot's gap as the truth."""
    family, held = Family(2), []
    for seed in seeds:
        design: dict[str, Any] = {"systems": 2, "likert": False, "variances": Variances(rater_system=0.15)}
        (pilot,) = errors_in(study(seed, gap=0.5, **design, **separate_items(5, 60, 60))).values()
        if any_passes([clustered_tests(pilot, family)["general"]]):
            continue
        advice = what_would_settle(pilot, "these_raters", pair_level(2), None)
        if advice and advice["limit"] == "raters" and (more := advice["more_raters"]):
            larger = study(
                seed + len(seeds), gap=pilot.estimate, **design, **separate_items(5 + more, 60, 60)
            )
            held.append(
                any_passes(clustered_tests(each, family)["general"] for each in errors_in(larger).values())
            )
    print(f"With the raters asked for, the difference held in {np.mean(held):.1%} of {len(held)} studies")


if __name__ == "__main__":
    parts = {"scores": scores, "questions": questions, "needs": needs}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    parts[arguments.part](range(arguments.seeds))
