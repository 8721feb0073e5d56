"""Simulated studies, and R's answers for them. `python -m tests.stats.r_answers` remakes r_answers.json."""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.simulated_studies import rank_by_score, simulate
from tests.stats.r_questions import reproduce_tables_in_r

STORED = Path(__file__).with_suffix(".json")
STUDIES = {
    "papers": {"raters": 16, "means": (0.9, 0, 0.3), "position_effect": -0.1},
    "a_system_on_four_papers": {
        "raters": 23,
        "papers": 12,
        "means": (0.8, 0, 0, 1.5),
        "last_system_papers": 4,
    },
    "rounds_show_three_of_four": {"raters": 20, "means": (1, 0, 0.4, 0), "shown": 3},
    "balanced_four_of_eight": {
        "raters": 10,
        "papers": 14,
        "items_per_paper": 1,
        "papers_per_rater": 5,
        "items_per_rater": 5,
        "means": (1.5, 0, 0, 0.4, 0, 0, -1, 0),
        "shown": 4,
        "balanced": True,
        "relative": 0.5,
    },
    "one_item_a_paper": {"papers": 20, "items_per_paper": 1, "papers_per_rater": 8, "means": (0.8, 0, 0)},
    "no_item_rated_twice": {"papers": 24, "team": 1, "means": (0.6, 0)},
    "few_repeats_that_agree": {"seed": 5, "raters": 5, "papers": 30, "items_per_paper": 8, "means": (0, 0)},
    "one_paper": {"papers": 1, "papers_per_rater": 1, "items_per_paper": 12, "means": (1, 0, 0)},
    "many_raters_few_items": {"raters": 60, "papers": 3, "items_per_paper": 4, "means": (1, 0, 0)},
    "erratic_raters": {"means": (0.5, 0, 0, 0), "erratic": 4},
    "three_raters_four_systems": {"raters": 3},
    "two_raters": {"raters": 2, "means": (1, 0, 0)},
    "one_rater": {"raters": 1, "papers_per_rater": 4, "means": (1, 0, 0)},
    "one_rater_lacks_a_system": {"means": (1, 0, 0.4)},
    "crowd": {"raters": 24, "means": (0, 1, 0.5, -0.5)},
    "items_name_outputs": {"means": (0, 1, 0.3)},
    "two_minima": {"raters": 30, "papers": 16, "means": (0, 0)},
    "shared_items_disagree": {"raters": 30, "papers": 16, "means": (0, 0, 0)},
}


def crowd(ratings):
    """Leave each rater two systems, and one system a round."""
    rater, item, system = (ratings[column].str[1:].astype(int) for column in ("rater", "item", "system"))
    k = system.max() + 1
    return ratings[system == (rater + item % 2 * (1 + rater // k % (k - 1))) % k]


def two_minima(ratings):
    """Make s00 a little better on the four papers that both systems have, and give it hard ones besides."""
    paper, is_first = ratings.paper.str[1:].astype(int), ratings.system == "s00"
    ratings = ratings.assign(score=ratings.score + is_first * (1.5 - 9 * (paper >= 4)))
    return ratings[(paper < 4) | (paper % 2 == is_first)]


def shared_items_disagree(ratings):
    """Let s00 beat s01 on the four papers that have both. On the others, s02 beats s00 and loses to s01."""
    paper, system = (ratings[column].str[1:].astype(int) for column in ("paper", "system"))
    shift = np.where(paper < 4, np.array([2, 0, 0])[system], np.array([-4, 4, 0])[system])
    return ratings.assign(score=ratings.score + shift)[(paper < 4) | (paper % 2 != system)]


CHANGES = {
    "two_minima": two_minima,
    "one_rater_lacks_a_system": lambda r: r[(r.rater != "r03") | (r.system != "s02")],
    "crowd": crowd,
    "items_name_outputs": lambda r: r.assign(item=r.item + r.system),
    "shared_items_disagree": shared_items_disagree,
}


def study(name):
    ratings = simulate(**{"seed": 1, **STUDIES[name]})
    if name in CHANGES:
        ratings = CHANGES[name](ratings)
    return ratings, rank_by_score(ratings)


def reproduce_in_r(folder, ratings, rankings=None):
    return reproduce_tables_in_r(
        folder, {"ratings": ratings} | ({} if rankings is None else {"rankings": rankings})
    )


if __name__ == "__main__":
    lines = []
    for name in STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            answer = reproduce_in_r(Path(folder), *study(name))
        lines.append(f"{json.dumps(name)}: {json.dumps(answer)}")
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
