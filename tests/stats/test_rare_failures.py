"""Equivalence where scores sit at the ceiling, and systems differ only in how often they fail."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.outcomes import Family
from d2s_eval.stats.pairs import pair_errors
from d2s_eval.stats.sequential.rule import Rule


def table(*systems):
    rows = [
        (f"i{item}", "abcd"[n], score)
        for n, scores in enumerate(systems)
        for item, score in enumerate(scores)
    ]
    return pd.DataFrame(rows, columns=["item", "system", "score"]).assign(rater="r", dimension="q", stage=1)


def verdict(difference, stopping=None, **tables):
    (found,) = analyze(**tables, difference=difference, stopping=stopping)["dimensions"]["q"]["verdicts"]
    return found


@pytest.mark.parametrize("rule", [None, Rule(0.4, (1,), "these_raters")])
@pytest.mark.parametrize(("items", "outcome"), [(15, "not_shown"), (45, "equivalent")])
def test_a_few_flawless_outputs_do_not_rule_out_one_failure_in_ten(rule, items, outcome):
    # One failure of four points in ten is a gap of 0.4. A fifth of all samples of 15 hold none, and 1% of 45.
    ratings = table([4] + [5] * (items - 1), [5] * (items - 1) + [4])
    assert verdict(0.4, rule, ratings=ratings)["outcome"] == outcome


def test_scores_in_the_middle_of_the_scale_get_the_plain_paired_limits():
    a, b = np.tile([1, 2, 3, 4, 5], 6), np.tile([1, 3, 2, 4, 5], 6)
    limit = verdict(0.4, ratings=table(a, b))["equivalence"]["ci_high"]
    assert limit == pytest.approx(t.isf(0.05, 29) * (a - b).std(ddof=1) / math.sqrt(30))


def test_a_few_ties_do_not_rule_out_rare_wins():
    def choices(ties):
        frame = pd.DataFrame({"choice": ["a", "b"] + ["tie"] * ties, "item": range(ties + 2)})
        return frame.assign(rater="r", system_a="x", system_b="y", dimension="q")

    assert verdict(0.1, choices=choices(28))["outcome"] == "not_shown"
    assert verdict(0.1, choices=choices(58))["outcome"] == "equivalent"


def test_a_false_equivalence_at_the_margin_is_rare():
    rng, family, wrong = np.random.default_rng(0), Family(2), 0
    layout = read_scores(table([0] * 30, [0] * 30), "score", "ratings")
    for _ in range(400):
        fails, slips = rng.random((2, 60))
        layout.value[:] = 5 - np.where(fails < 0.1 * layout.system.codes, 4, slips < 0.05)
        test = family.test_equivalence(pair_errors(layout)["a", "b"], 0.395)
        wrong += bool(test and test["p"] < 0.05)
    assert wrong / 400 <= 0.075
