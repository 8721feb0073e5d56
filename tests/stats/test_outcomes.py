"""The outcomes `these_raters` and `equivalent`, what would settle a pair, effect sizes and the ordinal check."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import d2s_eval
from benchmarks.question_rates import separate_items
from benchmarks.simulated_answers import TYPES
from benchmarks.simulated_studies import simulate
from d2s_eval.readers.errors import InputError
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.differences import parse_difference
from d2s_eval.stats.power import Variances
from d2s_eval.stats.report import build_report
from d2s_eval.stats.sequential.rule import Rule


def only(result):
    (data,) = result["dimensions"].values()
    return data


def first(result):
    return only(result)["verdicts"][0]


def test_a_small_panel_with_tastes_shows_a_difference_for_itself_and_lacks_raters():
    ratings = simulate(0, **separate_items(3, 80, 80), means=(1, 0), variances=Variances(0), likert=False)
    ratings.loc[ratings.system == "s00", "score"] += ratings.rater.map({"r00": -0.6, "r01": 0, "r02": 0.6})
    verdict = first(result := analyze(ratings))
    needs = verdict["needs"]

    assert (verdict["outcome"], needs["limit"], needs["more_sources"]) == ("these_raters", "raters", 0)
    assert (
        1 <= needs["more_raters"] <= 5
    )  # R: power.t.test(delta = 1, sd = 0.6, type = "one.sample") needs 5.
    assert f"Raters are the limit: about {needs['more_raters']} more rater" in repr(build_report(result))


def test_a_difference_on_few_papers_lacks_papers_and_is_tested_within_them():
    ratings = simulate(0, raters=40, papers=4, items_per_paper=20, means=(0, 0), likert=False)
    ratings.loc[ratings.system == "s00", "score"] += 0.5 + 2 * (ratings.paper == "p00")
    verdict = first(result := analyze(ratings))
    assert (verdict["outcome"], verdict["needs"]["limit"]) == ("these_only", "items")
    assert "On new items from the same 4 papers, these raters would tell 1 pair apart" in repr(
        build_report(result)
    )


@pytest.mark.parametrize(("papers", "holds"), [(3, False), (12, True)])
def test_winning_every_time_on_three_papers_does_not_hold(papers, holds):
    choices = TYPES["preference"](0, raters=24, papers=papers, means=(20, 0))
    assert (first(analyze(**choices))["outcome"] == "holds") == holds


def test_one_rater_needs_at_least_two_more():
    verdict = first(analyze(simulate(0, **separate_items(1, 40, 40), means=(1.5, 0))))
    assert verdict["outcome"] == "these_raters"
    assert verdict["needs"] == {"limit": "raters", "more_raters": 2, "more_sources": 0, "is_minimum": True}


def test_equivalence_is_two_one_sided_paired_tests():
    ratings = simulate(1, **separate_items(1, 80, 80), means=(0, 0), variances=Variances(0))
    gaps = ratings.pivot_table("score", "item", "system").diff(axis=1).s01
    off_centre = 2 * ratings.groupby("system").score.mean() - ratings.score.min() - ratings.score.max()
    se = (gaps.sem() ** 2 + ((off_centre / 80) ** 2).sum()) ** 0.5
    one_sided = stats.t.cdf([(gaps.mean() - 0.5) / se, (-0.5 - gaps.mean()) / se], 79)

    verdict = first(result := analyze(ratings, difference=0.5))

    assert (verdict["outcome"], verdict["equivalence"]["p"]) == ("equivalent", pytest.approx(max(one_sided)))
    assert "differ by less than 0.5 points, on new papers, for this rater" in repr(build_report(result))
    assert (
        first(analyze(ratings, difference=0.05))["outcome"]
        == first(analyze(ratings))["outcome"]
        == "not_shown"
    )


@pytest.mark.parametrize(
    ("kind", "difference"),
    [("slider", 10), ("preference", 0.3), ("ranking", 0.3), ("yes-no", 0.2), ("spans", 1)],
)
def test_every_type_can_be_equivalent_for_new_raters(kind, difference):
    tables = TYPES[kind](0, **separate_items(40, 80, 10), means=(0, 0), variances=Variances(0.01, 0.01, 0.01))
    verdict = first(result := analyze(**tables, difference=difference, mixed=False))
    assert (verdict["outcome"], verdict["equivalence"]["raters"]) == ("equivalent", "new")
    assert "Equivalence within" in repr(build_report(result))


def test_one_difference_is_not_applied_to_another_unit():
    tables = {"ratings": simulate(0), **TYPES["preference"](0), "mixed": False}
    result = analyze(**tables, difference=1.5)
    assert [data["difference"] for data in result["dimensions"].values()] == [1.5, None]
    assert "No smallest difference that matters applies to overall" in repr(build_report(result))
    for difference, cause in [
        ({"overall": 1}, "below 1"),
        ({"typo": 1}, "the questions are"),
        (-1, "above zero"),
    ]:
        with pytest.raises(ValueError, match=cause):
            analyze(**tables, difference=difference)


def test_typed_differences():
    assert [parse_difference(each) for each in ([], ["0.3"], ["a=b = 1", "c=2"])] == [
        None,
        0.3,
        {"a=b": 1, "c": 2},
    ]
    for entries in (["nan"], ["0"], ["big"], ["1", "2"], ["1", "a=2"], ["a=1", "a=2"]):
        with pytest.raises(ValueError, match="smallest difference"):
            parse_difference(entries)


def test_effect_sizes():
    ratings = simulate(0, **separate_items(1, 40, 40), means=(1, 0))
    a, b = (ratings[ratings.system == name].sort_values("item").score.to_numpy() for name in ("s00", "s01"))
    assert first(analyze(ratings))["effect"] == pytest.approx(
        {
            "d": stats.ttest_ind(a, b).statistic * (2 / 40) ** 0.5,
            "superiority": np.mean((a > b) + (a == b) / 2),
        }
    )


def test_a_difference_that_rests_on_the_spacing_of_scores_fails_the_ordinal_check():
    # System a is a little worse on most items, and far better on the rest.
    pairs = [(2, 3)] * 28 + [(50, 1)] * 12
    rows = [
        ("r", item, system, "q", pair[side])
        for item, pair in enumerate(pairs)
        for side, system in enumerate("ab")
    ]
    result = analyze(pd.DataFrame(rows, columns=["rater", "item", "system", "dimension", "score"]))
    assert (first(result)["outcome"], first(result)["ordinal"]["agrees"]) == ("these_raters", False)
    assert "not shown when the scores are treated as ordinal" in repr(build_report(result))


def test_the_ordinal_check_finds_what_rs_cumulative_link_model_finds(shared):
    expected = json.loads((shared / "studies" / "ordinal.expected.json").read_text())["real_rankme_setup1"]
    dimensions = analyze(pd.read_csv(shared / "statistics" / "real_rankme_setup1.csv"))["dimensions"]
    for name, fit in expected.items():
        for verdict, theirs in zip(dimensions[name]["verdicts"], fit["pairs"], strict=True):
            check = verdict["ordinal"]
            if theirs["p_tukey"] < 1e-4 or theirs["p_tukey"] > 0.2:
                found = np.sign(check["estimate"]) * (check["ci_low"] * check["ci_high"] > 0)
                assert found == np.sign(theirs["estimate"]) * (theirs["p_tukey"] < 0.05)


def test_a_table_that_states_its_stopping_rule_gets_the_rules_verdicts():
    ratings = simulate(0, **separate_items(2, 60, 60), means=(1.5, 0, 0))
    ratings["stage"] = 1 + ratings.item.str[1:].astype(int) // 30
    rule = Rule(0.5, (0.5, 1), "these_raters")

    stated = d2s_eval.analyze(ratings.assign(stopping_rule=json.dumps(asdict(rule))))
    given, fixed = d2s_eval.analyze(ratings, stopping=rule), d2s_eval.analyze(ratings)

    assert only(stated.json) == only(given.json)
    assert (first(stated.json)["outcome"], first(stated.json)["stage"]) == ("these_raters", 1)
    assert first(fixed.json)["stage"] is None
    assert "give its stopping rule" in " ".join(fixed.reading.sentences)
    for table, options, cause in [
        (ratings.drop(columns="stage"), {"stopping": rule}, "needs a column “stage”"),
        (ratings, {"stopping": rule, "difference": 1}, "has fixed the smallest"),
        (ratings.assign(stopping_rule="[1]"), {}, "must be a JSON object"),
        (ratings.assign(stage=0), {"stopping": rule}, "from 1 to"),
    ]:
        with pytest.raises(InputError, match=cause):
            d2s_eval.analyze(table, **options)
