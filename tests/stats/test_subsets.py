"""Rounds that show subsets of the systems. `test_against_r.py` has two such studies too."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_studies import rank_by_score, simulate
from benchmarks.verdict_rates import FOUR_OF_EIGHT, coverage
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.anova import analyze_rater_means
from d2s_eval.stats.figures import render_figure
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.power import Variances, plan_power
from d2s_eval.stats.report import build_report
from d2s_eval.stats.rounds import Rounds, compare_within_rounds

pytestmark = pytest.mark.filterwarnings("error")
MEANS = (1.5, 0, 0, 0, 0, 0, 0, -1)


def study(seed=0, **changes):
    return simulate(seed, **{**FOUR_OF_EIGHT, "means": MEANS} | changes)


def quality(ratings, **options):
    return analyze(ratings, **options)["dimensions"]["quality"]


def numbers(rows, *keys):
    return np.array([[row[key] for key in keys] for row in rows])


@pytest.mark.parametrize("seed", range(3))
def test_on_complete_rounds_the_comparison_is_the_papers_tukey_test(seed):
    scores = read_scores(
        simulate(seed, raters=4 + seed, means=(0.5,) + (0,) * (seed + 2)), "score", "ratings"
    )
    within, paper = compare_within_rounds(Rounds(scores), fit_mixed_model), analyze_rater_means(scores)
    keys = ("estimate", "se", "df", "p")
    assert numbers(within["tukey"], *keys) == pytest.approx(numbers(paper["anova"]["tukey"], *keys))
    assert numbers(within["means"], "mean") == pytest.approx(numbers(paper["means"], "mean"))


def test_whatever_moves_a_whole_round_changes_no_verdict():
    ratings = study(likert=False)
    lucky = ratings.system.eq("s01").groupby([ratings.rater, ratings.item]).transform("any")
    before, after = quality(ratings), quality(ratings.assign(score=ratings.score + 3 * lucky))

    plain = {row["system"]: row["mean"] for row in after["by_system"]}
    assert max(plain, key=plain.get) == "s01"
    assert after["standings"][0]["system"] == "s00"
    tests = [[verdict["general"] for verdict in each["verdicts"]] for each in (before, after)]
    keys = ("estimate", "p", "ci_low")
    assert numbers(tests[1], *keys) == pytest.approx(numbers(tests[0], *keys), abs=1e-5)
    assert before["verdicts"][0]["outcome"] == "holds"


def test_intervals_cover_when_raters_judge_against_the_round():
    small = {"raters": 8, "papers": 12, "means": (2, 0, 0, -2), "shown": 2, "relative": 1, "likert": False}
    covered = [coverage(study(seed, **small), small["means"]) for seed in range(40)]
    within_rounds, without_rounds = np.sum(covered, axis=0)
    assert within_rounds >= 36
    assert without_rounds < 30


def test_the_report_counts_every_rater_and_gives_no_anova_or_plain_ranking():
    ratings = study(raters=20, papers_per_rater=1, items_per_rater=1, papers=5)
    result = analyze(ratings, rankings=rank_by_score(ratings))
    report = build_report(result)
    text = repr(report) + latex_tables(report)

    assert "ANOVA does not apply" in text
    assert "20 rounds of all 20 raters" in text
    assert "incomplete block design" in text
    for misleading in ("Dropped", "omits", "Friedman", "Following Sun", "different items", "slide"):
        assert misleading not in text
    found = result["dimensions"]["quality"]
    assert f"<!-- {found['standings'][0]['estimate']:.2f} -->".encode() in render_figure(
        result, "means", "svg"
    )
    assert (found["means"], found["rater_means"], found["friedman"]) == ([], {}, None)
    assert found["anova"] == found["lmm_interactions"] == {"status": "rounds_show_subsets"}


def test_many_pairs_are_one_table_and_the_details_have_each_method():
    overview, main, details = build_report(result := analyze(study())).sections[:3]
    differing = sum(each["outcome"] != "not_shown" for each in result["dimensions"]["quality"]["verdicts"])

    def sizes(section):
        return [
            len(b.items if b.kind == "verdicts" else b.rows)
            for b in section.blocks
            if b.kind in ("verdicts", "table")
        ]

    assert 0 < differing < 28
    assert (sizes(overview), sizes(main)) == ([8], [8, 28])
    assert sizes(details)[:2] == [28, 28]


@pytest.mark.parametrize("raters", [1, 2, 3])
@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_an_early_look_gives_a_report_and_nothing_holds_on_two_raters(raters, rounds):
    ratings = study(raters=raters, papers_per_rater=rounds, items_per_rater=rounds, papers=3)
    result = json.loads(json.dumps(analyze(ratings, rankings=rank_by_score(ratings)), allow_nan=False))
    assert build_report(result).sections
    assert raters > 2 or not any(each["general"] for each in result["dimensions"]["quality"]["verdicts"])


@pytest.mark.parametrize("gap", [0, 1])
def test_raters_who_agree_exactly_prove_nothing(gap):
    ratings = study()
    result = analyze(ratings.assign(score=3 + gap * ratings.system.eq("s00")))
    assert {each["outcome"] for each in result["dimensions"]["quality"]["verdicts"]} == {"not_shown"}
    assert "they agree exactly" in repr(build_report(result))
    assert render_figure(result, "means", "svg")


def test_groups_of_systems_that_never_meet_are_compared_as_independent_items():
    one, other = simulate(0, means=(1.5, 0)), simulate(1, means=(0, 0))
    apart = other.assign(system=other.system + "x", item=other.item + "x")
    result = quality(pd.concat([one, apart]))
    assert result["within_rounds"] is None
    assert sum(each["independent_items"] for each in result["verdicts"]) == 4


def test_a_pilot_of_subsets_plans_a_study_in_which_smaller_rounds_need_more_raters():
    result = analyze(study())
    variances = Variances.from_result(result, "quality")
    assert (
        variances.residual
        == result["dimensions"]["quality"]["within_rounds"]["model"]["variances"]["Residual"]
    )
    plans = [
        plan_power(0.5, variances=variances, systems=8, systems_per_round=size) for size in (None, 8, 4, 2)
    ]
    everything, eight, four, two = (plan.needed.raters for plan in plans)
    assert everything == eight < four < two
