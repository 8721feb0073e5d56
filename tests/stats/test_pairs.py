"""A pair's own clustered errors, against SciPy's paired test and in designs that could mislead them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.analysis_speed import crowd
from benchmarks.outcome_rates import DESIGNS, errors_in, false_findings
from benchmarks.question_rates import separate_items
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.outcomes import Family
from d2s_eval.stats.tukey import own_error_contrast, pair_level


@pytest.mark.parametrize("raters", [1, 3])
def test_with_complete_ratings_the_panels_test_is_the_paired_t_test(raters):
    ratings = simulate(0, **separate_items(raters, 20, 20), means=(0.4, 0))
    means = ratings.pivot_table("score", "item", "system")
    expected = stats.ttest_rel(means.s00, means.s01)

    test = Family(2).test_panel(errors_in(ratings)["s00", "s01"])

    assert (test["t"], test["df"], test["p"]) == pytest.approx((expected.statistic, 19, expected.pvalue))


@pytest.mark.parametrize("systems", [3, 16])
def test_with_many_df_the_adjustment_is_tukeys(systems):
    critical = stats.studentized_range.ppf(0.95, systems, np.inf) / 2**0.5
    assert pair_level(systems) == pytest.approx(2 * stats.norm.sf(critical), rel=1e-4)
    test = own_error_contrast(1, 0.2, 4, systems)
    assert own_error_contrast(1 - test["ci_low"], 0.2, 4, systems)["p"] == pytest.approx(0.05)


def test_a_retired_system_costs_the_others_nothing():
    ratings = simulate(0, **separate_items(2, 40, 40), means=(0.4, 0, 0), last_system_papers=10)
    with_it, without = (errors_in(each)["s00", "s01"] for each in (ratings, ratings[ratings.system != "s02"]))
    assert (with_it.estimate, with_it.panel.se) == pytest.approx((without.estimate, without.panel.se))


def test_outputs_shown_singly_gain_nothing_from_easy_items_of_their_own():
    ratings = simulate(0, **separate_items(40, 60, 40), means=(0, 0), shown=1, likert=False)
    item, is_first = ratings.item.str[1:].astype(int), ratings.system == "s00"
    ratings = ratings.assign(score=ratings.score + 4 * (item >= 35))[(item < 10) | ((item >= 35) == is_first)]
    (verdict,) = analyze(ratings)["dimensions"]["quality"]["verdicts"]
    assert (verdict["outcome"], verdict["on_shared_items"]) == ("not_shown", False)


def test_systems_that_never_share_an_item_are_compared_through_a_common_rival():
    ratings = simulate(0, **separate_items(12, 60, 20), means=(1, 0, 0.5), likert=False)
    half = ratings.item.str[1:].astype(int) % 2
    ratings = ratings.assign(score=ratings.score + 5 * half)[ratings.system != "s0" + (1 - half).astype(str)]
    verdict = analyze(ratings)["dimensions"]["quality"]["verdicts"][0]
    assert (verdict["outcome"], verdict["n_items"]) == ("holds", 0)
    assert verdict["general"]["ci_low"] < 1 < verdict["general"]["ci_high"]


def test_few_null_studies_with_dropouts_and_an_erratic_system_find_anything():
    assert max(false_findings(DESIGNS["4 raters, dropouts, a fifth missing, erratic"], range(40))) <= 0.125


@pytest.mark.parametrize("shown", [1, 2])
def test_a_large_crowd_gets_verdicts(shown):
    result = analyze(crowd(20_000, shown))
    verdicts = {(v["a"], v["b"]): v for v in result["dimensions"]["q"]["verdicts"]}
    assert not any(verdict["untested"] for verdict in verdicts.values())
    assert (verdicts["0", "19"]["outcome"], verdicts["0", "19"]["method"]) == ("holds", "clustered")


def test_summevals_errors_equal_rs_and_show_most_of_its_pairs(shared):
    folder = shared / "studies"
    expected = json.loads((folder / "summeval.expected.json").read_text())["dimensions"]
    shown = 0
    for name, ratings in pd.read_csv(folder / "summeval.csv").groupby("dimension"):
        pairs = errors_in(ratings)
        for row in expected[name]["pairs"]:
            test = Family(16).test_panel(pairs[row["a"], row["b"]])
            assert (test["estimate"], test["se"]) == pytest.approx((row["estimate"], row["se"]), abs=1e-6)
            shown += test["p"] < 0.05
    assert 210 <= shown <= 247
