"""Seeded answers to every type of question, from the qualities that `simulated_studies` draws.

Raters, papers and items each have an effect of their own, and one for each system.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulated_studies import simulate

ROUND = ["rater", "paper", "item"]
Tables = dict[str, Any]  # Arguments of `d2s_eval.stats.analysis.analyze`.


def qualities(seed: int, **design: Any) -> pd.DataFrame:
    """Simulate how good each rater finds each output, around 0, in the order shown."""
    ratings = simulate(seed, likert=False, **design)
    return ratings.assign(score=ratings.score - 3.5).sort_values([*ROUND, "position"], ignore_index=True)


def slider(seed: int, **design: Any) -> Tables:
    rows = qualities(seed, **design)
    ratings = rows.assign(dimension="adequacy", score=(55 + 20 * rows.score).round().clip(0, 100))
    return {"ratings": ratings, "questions": {"adequacy": {"range": (0, 100)}}}


def preference(seed: int, tie_within: float = 0.17, **design: Any) -> Tables:
    """Simulate choices between two outputs, with a tie where they seem about as good."""
    rows = qualities(seed, **design | {"shown": 2})
    first, second = (rows.iloc[start::2].reset_index(drop=True) for start in (0, 1))
    lead = first.score - second.score
    choice = np.select([lead > tie_within, lead < -tie_within], ["a", "b"], "tie")
    choices = first[ROUND].assign(
        dimension="overall", system_a=first.system, system_b=second.system, choice=choice
    )
    return {"choices": choices}


def ranking(seed: int, **design: Any) -> Tables:
    rows = qualities(seed, **design)
    ranks = rows.groupby(ROUND).score.rank(ascending=False)
    return {"rankings": rows.assign(dimension="order", rank=ranks).drop(columns="score")}


def best_worst(seed: int, **design: Any) -> Tables:
    rows = ranking(seed, **design)["rankings"]
    last = rows.groupby(ROUND)["rank"].transform("max")
    pick = np.select([rows["rank"] == 1, rows["rank"] == last], ["best", "worst"], "")
    return {"picks": rows.assign(dimension="fluency", pick=pick).drop(columns="rank")}


def yes_no(seed: int, threshold: float = 0.6, **design: Any) -> Tables:
    rows = qualities(seed, **design)
    return _options(rows, "faithful", {"yes": rows.score > threshold, "no": rows.score <= threshold})


def several(seed: int, **design: Any) -> Tables:
    """Simulate four options that are chosen independently, from often to rarely."""
    rows = qualities(seed, dimensions=("dull", "long", "vague", "rude"), **design)
    own = {str(option): part.reset_index(drop=True) for option, part in rows.groupby("dimension", sort=False)}
    chosen = {option: part.score < -0.5 * place for place, (option, part) in enumerate(own.items())}
    return _options(own["dull"], "faults", chosen)


def _options(rows: pd.DataFrame, name: str, chosen: dict[str, "pd.Series[bool]"]) -> Tables:
    parts = [
        rows.assign(dimension=name, option=option, chosen=each.astype(int)) for option, each in chosen.items()
    ]
    return {"options": pd.concat(parts, ignore_index=True).drop(columns="score")}


def spans(seed: int, **design: Any) -> Tables:
    """Simulate skewed penalties: many outputs have no error, and a major one weighs five minor ones."""
    rows, rng = qualities(seed, **design).assign(dimension="errors"), np.random.default_rng([seed, 1])
    counts = rng.poisson(np.exp(-0.5 - 0.7 * rows.score))
    errors = rows.loc[rows.index.repeat(counts)]
    start, is_major = rng.integers(80, size=len(errors)), rng.random(len(errors)) < 0.3
    errors = errors.assign(
        start=start,
        end=start + rng.integers(1, 25, size=len(errors)),
        category=rng.choice(["accuracy", "fluency", "style"], len(errors), p=[0.5, 0.3, 0.2]),
        severity=np.where(is_major, "major", "minor"),
        weight=np.where(is_major, 5, 1),
    )
    marks = pd.concat([errors, rows[counts == 0].assign(weight=0)], ignore_index=True)
    return {"spans": marks.drop(columns="score")}


TYPES: dict[str, Callable[..., Tables]] = {
    "slider": slider,
    "preference": preference,
    "best-worst": best_worst,
    "ranking": ranking,
    "yes-no": yes_no,
    "several": several,
    "spans": spans,
}
