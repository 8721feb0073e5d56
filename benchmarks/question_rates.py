"""How often each type of question says "holds", in simulated studies whose truth is known.

python -m benchmarks.question_rates null [--type spans]   no true difference, in studies of several shapes
python -m benchmarks.question_rates power                 the power planner's predictions for sliders and choices
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.simulated_answers import TYPES
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.anova import analyze_rater_means
from d2s_eval.stats.frames import Scores
from d2s_eval.stats.power import Variances, plan_power
from d2s_eval.stats.schema import PairVerdict, PaperMethod


def separate_items(raters: int, items: int, rounds: int) -> dict[str, Any]:
    """Describe a design in which each item has a source of its own."""
    return {
        "raters": raters,
        "papers": items,
        "items_per_paper": 1,
        "papers_per_rater": rounds,
        "items_per_rater": rounds,
    }


DESIGNS: dict[str, dict[str, Any]] = {
    "usual": separate_items(30, 100, 12),
    "small": separate_items(6, 10, 8),
    "3 raters": separate_items(3, 60, 60),
    "4 papers": {"raters": 24, "papers": 4},
    "2 systems": separate_items(5, 40, 30)
    | {"means": (0, 0), "variances": Variances(0.25, 0.06, 0.16, 0.57)},
    "3 decisive papers": {
        "raters": 24,
        "papers": 3,
        "means": (0, 0),
        "variances": Variances(paper_system=5.7),
    },
    "erratic": separate_items(12, 40, 15) | {"means": (0,) * 6, "erratic": 3, "shown": 4},
    "one at a time": separate_items(20, 60, 25) | {"shown": 1},
}
COMPARATIVE = ("preference", "best-worst", "ranking")
# Each plan has the lead in quality that gives its difference, on the six-point scale of the simulation.
PLANS: dict[str, tuple[dict[str, Any], float]] = {
    "slider, 8 points": ({"question": "slider", "difference": 8}, 0.4),
    "slider, 8 points, one at a time": (
        {
            "question": "slider",
            "difference": 8,
            "systems_per_round": 1,
            "items_per_rater": 24,
            "papers_per_rater": 24,
        },
        0.4,
    ),
    "preference, 65% against 35%, 2 systems": (
        {"question": "preference", "difference": 0.3, "systems": 2},
        0.505,
    ),
    "preference, 65% against 35%": (
        {"question": "preference", "difference": 0.3, "items_per_rater": 12, "papers_per_rater": 12},
        0.505,
    ),
}


def without_anova(scores: Scores, *, subsets: bool) -> PaperMethod:
    return analyze_rater_means(scores, subsets=True)


def verdicts_of(kind: str, seed: int, *, mixed: bool = True, **design: Any) -> list[PairVerdict]:
    """Simulate and analyse a study of one question, and list its verdicts on every option."""
    # Neither agreement's interval nor the ANOVA bears on "holds", and they take half the time.
    with (
        mock.patch("d2s_eval.stats.agreement.RESAMPLES", 1),
        mock.patch("d2s_eval.stats.comparison.analyze_rater_means", without_anova),
    ):
        (data,) = analyze(**TYPES[kind](seed, **design), mixed=mixed)["dimensions"].values()
    if data["type"] == "options":
        return [verdict for option in data["options"] for verdict in option["verdicts"]]
    return data["verdicts"]


def false_holds(kind: str, design: str, seeds: range) -> float:
    """Return the share of studies without a true difference in which any verdict is "holds"."""
    studies = (verdicts_of(kind, seed, **DESIGNS[design]) for seed in seeds)
    return float(np.mean([any(verdict["outcome"] == "holds" for verdict in study) for study in studies]))


def null_rates(kinds: Sequence[str], designs: Sequence[str], seeds: range) -> Iterator[str]:
    for design, kind in product(designs, kinds):
        # An erratic system truly differs in its share of rare answers, and in its penalty.
        if design != ("one at a time" if kind in COMPARATIVE else "erratic"):
            yield f"{design}, {kind}: {false_holds(kind, design, seeds):.1%}"


def planned_and_found(name: str, seeds: range) -> str:
    question, lead = PLANS[name]
    plan = plan_power(**question)
    assert plan.needed
    design = {
        "raters": plan.needed.raters,
        "papers": plan.needed.papers,
        "items_per_paper": -(-plan.needed.items // plan.needed.papers),
        "papers_per_rater": plan.papers_per_rater,
        "items_per_rater": plan.items_per_rater,
        "team": plan.ratings_per_item * plan.systems // plan.systems_per_round,
        "shown": plan.systems_per_round,
        "balanced": plan.systems_per_round < plan.systems,
        "means": (lead, *[0] * (plan.systems - 1)),
    }
    firsts = (verdicts_of(plan.question, seed, **design)[0] for seed in seeds)
    found = np.mean([verdict["outcome"] == "holds" and verdict["estimate"] > 0 for verdict in firsts])
    return f"{name}: {plan.needed.raters} raters, planned {plan.needed.power:.1%}, found {found:.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["null", "power"])
    parser.add_argument("--type", choices=TYPES, action="append")
    parser.add_argument("--design", choices=DESIGNS, action="append")
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    if arguments.part == "null":
        for line in null_rates(arguments.type or list(TYPES), arguments.design or list(DESIGNS), seeds):
            print(line, flush=True)
    else:
        for each in PLANS:
            print(planned_and_found(each, seeds), flush=True)
