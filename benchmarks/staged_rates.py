"""How often a study in stages errs, in simulated studies whose truth is known.

python -m benchmarks.staged_rates errors   false differences, and false "equivalent" at the margin
python -m benchmarks.staged_rates power    the planner's power and expected cost
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import simulated_answers
from benchmarks.replay.staging import Run, run_stages
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.answers.comparisons import Choices, Ranks
from d2s_eval.stats.answers.options import Options
from d2s_eval.stats.answers.ratings import Ratings
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.power import Variances, plan_power
from d2s_eval.stats.sequential.rule import Claim, Rule, equal_looks

ERRORS = ("false difference", "false equivalent", "an interval misses")
MARGIN = 0.4
DROPOUTS = 0.25  # The share of a stage's raters who give up, each at a random point.


def _scores(seed: int, **design: Any) -> pd.DataFrame:
    return simulate(seed, likert=False, **design)


def _panel(seed: int, **design: Any) -> pd.DataFrame:
    """Let the same three raters take the places in turn. Their tastes differ, but cancel over the panel."""
    frame = _scores(seed, variances=Variances(rater_system=0), **design)
    rater, system = _numbers(frame.rater) % 3, _numbers(frame.system)
    tastes = np.random.default_rng([seed, 2]).normal(0, 0.3, (3, system.max() + 1))
    score = frame.score + (tastes - tastes.mean(axis=0))[rater, system]
    return frame.assign(place=frame.rater, rater=rater, score=score)


def _rare_failures(seed: int, means: Sequence[float], **design: Any) -> pd.DataFrame:
    """Give scores at the ceiling, but for a few slips of one point and a few failures of four."""
    frame, rng = _scores(seed, means=means, **design), np.random.default_rng([seed, 2])
    failing = 0.01 + (max(means) - np.array(means)) / 4
    fails, slips = rng.random((2, len(frame)))
    return frame.assign(score=5 - 4 * (fails < failing[_numbers(frame.system)]) - (slips < 0.05))


@dataclass(frozen=True)
class Design:
    """A kind of study. `staged_by` names the column whose values are split into the stages, in order."""

    shape: dict[str, Any] = field(default_factory=dict)
    make: Callable[..., pd.DataFrame] = _scores
    claim: Claim = "holds"
    staged_by: str = "rater"
    systems: int = 4
    stages: int = 10


CROWD = {"raters": 40, "papers": 80, "items_per_paper": 4, "team": 1}
RETURNING = {"raters": 12, "papers": 60, "items_per_paper": 1, "papers_per_rater": 40, "items_per_rater": 40}
SINGLE_ITEMS = {"items_per_paper": 1, "papers_per_rater": 1, "items_per_rater": 1, "team": 1}
DESIGNS = {
    "40 new raters, each item once": Design(CROWD),
    "one system 3 times as erratic": Design(CROWD | {"raters": 100, "papers": 200, "erratic": 3}),
    "two systems": Design(CROWD, systems=2),
    "eight systems, one erratic, four a round": Design(
        CROWD | {"raters": 120, "papers": 120, "team": 2, "shown": 4, "erratic": 3}, systems=8, stages=5
    ),
    "the same 12 raters in every stage": Design(RETURNING, staged_by="paper"),
    "the same 20 papers in every stage": Design({"raters": 60, "papers": 20}),
    "a panel of 3, one system erratic": Design(
        SINGLE_ITEMS | {"raters": 300, "papers": 300, "erratic": 3}, _panel, "these_raters", "place"
    ),
    "scores at the ceiling, with rare failures": Design(
        SINGLE_ITEMS | {"raters": 80, "papers": 80}, _rare_failures
    ),
}
PLANS: dict[
    str, tuple[dict[str, Any], float]
] = {  # With the lead in latent quality that makes each difference.
    "Scale, 0.4 points": ({"difference": 0.4}, 0.4),
    "Scale, 0.5 points, two systems": ({"difference": 0.5, "systems": 2}, 0.5),
    "Preference, 65% against 35%": ({"difference": 0.3, "question": "preference"}, 0.505),
    "Ranking, 65% against 35%": ({"difference": 0.3, "question": "ranking"}, 0.502),
    "Yes or no, 50% against 35%": ({"difference": 0.15, "question": "options"}, 0.452),
}


def _numbers(names: "pd.Series[Any]") -> np.ndarray[Any, np.dtype[np.intp]]:
    codes, distinct = pd.factorize(names)
    return np.array([int(name[1:]) for name in distinct], np.intp)[codes]


def staged_ratings(design: Design, seed: int, means: Sequence[float]) -> pd.DataFrame:
    """Simulate every answer that the study could get, with its `stage`, less those that dropouts never give."""
    frame, rng = design.make(seed, means=means, **design.shape), np.random.default_rng([seed, 3])
    order = _numbers(frame[design.staged_by])
    frame = frame.assign(stage=order * design.stages // (order.max() + 1) + 1)
    sitting = frame.groupby(["place" if "place" in frame else "rater", "stage"]).ngroup().to_numpy()
    rounds = pd.Series(frame.groupby(["rater", "item"], sort=False).ngroup().to_numpy())
    done = rounds.groupby(sitting).rank(method="dense", pct=True).to_numpy()
    gives_up, after = rng.random((2, sitting.max() + 1))
    return frame[done <= np.where(gives_up < DROPOUTS, after, 1)[sitting]]


def run(table: Answers, rule: Rule, margin: float) -> Run:
    name, stage = table.dimension.names[0], table.optional_numbers("stage").astype(np.intp)
    return run_stages(rule, margin, table.scores.system, stage, lambda read: table.pairs(name, read))


def error_rates(design: Design, seeds: range) -> dict[str, float]:
    """Give the shares of studies with any false difference, any false "equivalent", and any interval that misses."""
    rule = Rule(MARGIN, equal_looks(design.stages), design.claim)
    false_claims = ("holds",) if design.claim == "holds" else ("holds", "these_raters")
    # Half the systems stand at the margin from the other half, which puts the most pairs there.
    apart = [MARGIN * (number < design.systems // 2) for number in range(design.systems)]
    errors = []
    for seed in seeds:
        equal, split = (
            run(Ratings(staged_ratings(design, seed, means), Settings(), None), rule, MARGIN).verdicts.pairs
            for means in ([0] * design.systems, apart)
        )
        gaps = {pair: apart[int(pair[0][1:])] - apart[int(pair[1][1:])] for pair in split}
        tests = {
            pair: each.general if design.claim == "holds" else each.panel for pair, each in split.items()
        }
        errors.append(
            (
                any(each.outcome in false_claims for each in equal.values()),
                any(each.outcome == "equivalent" and gaps[pair] for pair, each in split.items()),
                any(
                    test and not test["ci_low"] <= gaps[pair] <= test["ci_high"]
                    for pair, test in tests.items()
                ),
            )
        )
    return dict(zip(ERRORS, np.mean(errors, axis=0).tolist(), strict=True))


def _answers(question: str, seed: int, ends: Sequence[int], **design: Any) -> Answers:
    def staged(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(stage=np.searchsorted(ends, _numbers(frame.rater), "right") + 1)

    if question == "preference":
        return Choices(staged(simulated_answers.preference(seed, **design)["choices"]), Settings())
    if question == "ranking":
        return Ranks(staged(simulated_answers.ranking(seed, **design)["rankings"]), Settings())
    if question == "options":
        yes_no = simulated_answers.yes_no(seed, threshold=max(design["means"]), **design)
        return Options(staged(yes_no["options"]), Settings())
    return Ratings(staged(_scores(seed, **design)), Settings(), None)


def planned_and_found(name: str, seeds: range) -> str:
    """Run the planned study with one system ahead by the difference, and with all systems equal."""
    question, lead = PLANS[name]
    plan = plan_power(**question, repeated_share=0)
    staged = plan.staged
    assert staged
    size, margin = staged.greatest, plan.difference
    if plan.question in ("preference", "ranking"):
        margin = float(2 * np.arctanh(margin))
    rule = Rule(plan.difference, tuple(end / size.raters for end in staged.ends))
    team = plan.systems // plan.systems_per_round
    design = {
        "raters": size.raters,
        "papers": size.papers,
        "items_per_paper": 4,
        "team": team,
        "balanced": team > 1,
    }
    found, read = [], []
    for seed in seeds:
        ahead, equal = (
            run(
                _answers(plan.question, seed, staged.ends, means=[gap] + [0] * (plan.systems - 1), **design),
                rule,
                margin,
            )
            for gap in (lead, 0)
        )
        found += [
            each.outcome == "holds" and each.estimate > 0
            for pair, each in ahead.verdicts.pairs.items()
            if "s00" in pair
        ]
        read.append(equal.read.mean())
    return (
        f"{name}: at most {size.raters} raters, power {size.power:.1%}, found {np.mean(found):.1%}; with equal "
        f"systems, planned to read {staged.if_equal.outputs_read / size.outputs_read:.0%}, read {np.mean(read):.0%}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["errors", "power"])
    parser.add_argument("--only", default="", help="Run the designs whose name holds this.")
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    for name in DESIGNS if arguments.part == "errors" else PLANS:
        if arguments.only not in name:
            continue
        if arguments.part == "power":
            print(planned_and_found(name, seeds), flush=True)
        else:
            rates = error_rates(DESIGNS[name], seeds)
            print(f"{name}:", ", ".join(f"{error} {rate:.1%}" for error, rate in rates.items()), flush=True)
