"""How often the verdict is "holds", in simulated studies whose truth is known.

python -m benchmarks.verdict_rates d2s     the D2S design, from ../shared/statistics/null_studies.py
python -m benchmarks.verdict_rates hard    awkward designs, with no true difference
python -m benchmarks.verdict_rates subsets rounds that show a balanced four of eight systems
python -m benchmarks.verdict_rates power   the power planner's predictions
"""

import argparse
import contextlib
import io
import runpy
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.power import Variances, plan_power
from d2s_eval.stats.report.measures import scored
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.schema import ScoreDimension

NULL_STUDIES = Path(__file__).resolve().parents[2] / "shared" / "statistics" / "null_studies.py"
HARD_DESIGNS: dict[str, dict[str, Any]] = {
    "3 papers": {"raters": 23, "papers": 3},
    "3 papers, 2 systems": {"raters": 23, "papers": 3, "means": (0, 0)},
    "3 raters": {"raters": 3, "papers": 12, "papers_per_rater": 8, "items_per_rater": 24},
    "one item a paper": {"papers": 30, "items_per_paper": 1, "papers_per_rater": 8},
    "no item rated twice": {"papers": 24, "team": 1},
    "a system on 3 of 12 papers": {"raters": 23, "papers": 12, "last_system_papers": 3},
    "rounds show 2 of 4 systems": {"raters": 30, "shown": 2},
    "one of 6 systems 3 times as erratic, 5 papers": {"papers": 5, "means": (0,) * 6, "erratic": 3},
}
FOUR_OF_EIGHT: dict[str, Any] = {
    "raters": 16,
    "papers": 24,
    "items_per_paper": 1,
    "papers_per_rater": 6,
    "items_per_rater": 6,
    "shown": 4,
    "balanced": True,
}
SUBSET_DESIGNS: dict[str, dict[str, Any]] = {
    "16 raters, 6 rounds each, 24 papers": {},
    "raters judge wholly against the round": {"relative": 1},
    "6 raters, 3 papers": {"raters": 6, "papers": 3, "papers_per_rater": 3, "items_per_rater": 3},
    "60 raters, one round each": {"raters": 60, "papers_per_rater": 1, "items_per_rater": 1},
    "one system 3 times as erratic": {"erratic": 3},
    "the same, with all eight in each round": {"erratic": 3, "shown": 8, "balanced": False},
}
PLANS: dict[str, dict[str, Any]] = {
    "0.5 points, defaults": {"difference": 0.5},
    "0.3 points, 2 systems": {"difference": 0.3, "systems": 2},
    "0.8 points, 90% power": {"difference": 0.8, "power": 0.9, "ratings_per_item": 1},
    "0.6 points, only 8 papers": {"difference": 0.6, "max_papers": 8},
    "0.5 points, raters disagree": {"difference": 0.5, "variances": Variances(rater_system=0.3)},
    "0.7 points, 4 of 8 systems": {
        "difference": 0.7,
        "systems": 8,
        "systems_per_round": 4,
        "papers_per_rater": 8,
    },
}


def only_dimension(ratings: pd.DataFrame) -> ScoreDimension:
    return scored(analyze(ratings))["quality"]


def d2s_study(seed: int, options: list[str]) -> ScoreDimension:
    printed = io.StringIO()
    with mock.patch.object(sys, "argv", ["", str(seed), *options]), contextlib.redirect_stdout(printed):
        runpy.run_path(str(NULL_STUDIES))
    return only_dimension(pd.read_csv(io.StringIO(printed.getvalue())))


def beats(study: ScoreDimension, better: str, worse: str) -> bool:
    verdict = next(v for v in study["verdicts"] if (v["a"], v["b"]) == (better, worse))
    return bool(verdict["outcome"] == "holds" and verdict["estimate"] > 0)


def print_false_positives(design: str, studies: Iterable[ScoreDimension]) -> None:
    rates = np.mean(
        [
            (
                any(pair["p"] < 0.05 for pair in (study["within_rounds"] or study["anova"]).get("tukey", [])),
                any(pair["p"] < 0.05 for pair in model_of(study).get("contrasts", [])),
                any(verdict["outcome"] == "holds" for verdict in study["verdicts"]),
                any(verdict["outcome"] == "these_raters" for verdict in study["verdicts"]),
                model_of(study)["status"] != "ok",
            )
            for study in studies
        ],
        axis=0,
    )
    print(
        "{}: Tukey {:.1%}, model {:.1%}, holds {:.1%}, these_raters {:.1%} (no fit {:.1%})".format(
            design, *rates
        ),
        flush=True,
    )


def d2s(seeds: range) -> None:
    print_false_positives("The paper's design", (d2s_study(seed, []) for seed in seeds))
    print_false_positives("Four shared papers", (d2s_study(seed, ["--shared-papers"]) for seed in seeds))
    shifted = (d2s_study(seed, ["--shift", "1"]) for seed in seeds)
    found = [beats(s, "bartkeyword", "bartsumm") and beats(s, "bartkeyword", "bertsummext") for s in shifted]
    print(f"One point better: holds against both other machine systems in {np.mean(found):.1%}")


def hard(seeds: range) -> None:
    for name, design in HARD_DESIGNS.items():
        print_false_positives(name, (only_dimension(simulate(seed, **design)) for seed in seeds))
    print_false_positives("no item is shared", (only_dimension(unshared(seed)) for seed in seeds))


def unshared(seed: int) -> pd.DataFrame:
    """Simulate four equal systems, each rated on its own quarter of 80 independent items."""
    ratings = simulate(seed, papers=80, items_per_paper=1, papers_per_rater=32, items_per_rater=32)
    is_own = ratings.item.str[1:].astype(int) % 4 == ratings.system.str[1:].astype(int)
    return ratings[is_own].drop(columns="paper")


def covers(contrasts: Iterable[Mapping[str, Any]], means: Sequence[float]) -> bool:
    """Say whether every pair's interval holds its true difference."""
    truth = {f"s{number:02}": mean for number, mean in enumerate(means)}
    return all(each["ci_low"] <= truth[each["a"]] - truth[each["b"]] <= each["ci_high"] for each in contrasts)


def coverage(ratings: pd.DataFrame, means: Sequence[float]) -> tuple[bool, bool]:
    """Say whether the verdicts' intervals cover the truth, and whether those of a model without rounds do."""
    verdicts = only_dimension(ratings)["verdicts"]
    without_rounds = fit_mixed_model(read_scores(ratings, "score", "ratings"))
    return (
        covers(({**each, **test} for each in verdicts if (test := each["general"])), means),
        covers(without_rounds.get("contrasts", []), means),
    )


def subsets(seeds: range) -> None:
    """Print false positives, and coverage on unrounded scores, since a scale's ends shrink true differences."""
    means = np.linspace(-1, 1, 8).tolist()
    for name, changes in SUBSET_DESIGNS.items():
        design = FOUR_OF_EIGHT | changes
        print_false_positives(name, (only_dimension(simulate(s, **design, means=[0] * 8)) for s in seeds))
        covered = [coverage(simulate(seed, **design, means=means, likert=False), means) for seed in seeds]
        print(
            "  All intervals cover: verdicts {:.1%}, model without rounds {:.1%}".format(*np.mean(covered, 0))
        )


def power(seeds: range) -> None:
    for name, question in PLANS.items():
        plan = plan_power(**question)
        assert plan.needed
        design: dict[str, Any] = {
            "raters": plan.needed.raters,
            "papers": plan.needed.papers,
            "items_per_paper": -(-plan.needed.items // plan.needed.papers),
            "papers_per_rater": plan.papers_per_rater,
            "team": plan.ratings_per_item * plan.systems // plan.systems_per_round,
            "shown": plan.systems_per_round,
            "balanced": plan.systems_per_round < plan.systems,
            "means": (plan.difference, *[0] * (plan.systems - 1)),
            "variances": plan.variances,
            "likert": False,
        }
        found = np.mean([beats(only_dimension(simulate(seed, **design)), "s00", "s01") for seed in seeds])
        print(
            f"{name}: {plan.needed.raters} raters, planned {plan.needed.power:.1%}, found {found:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["d2s", "hard", "subsets", "power"])
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    {"d2s": d2s, "hard": hard, "subsets": subsets, "power": power}[arguments.part](range(arguments.seeds))
