"""What a report says of equivalence and of stages, and which differences it refuses."""

import pandas as pd
import pytest

import d2s_eval
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.power import Variances, plan_power, power_report
from d2s_eval.stats.report import build_report
from d2s_eval.stats.report.dimensions import IGNORES_STOPPING
from d2s_eval.stats.sequential.rule import Rule, equal_looks
from tests.stats.test_stopping_rule import PANEL, gaps, in_stages


def test_a_stage_whose_raters_are_all_excluded_still_ran():
    ratings = gaps((20, 0, 1), (20, 0, 1))
    result = analyze(
        ratings.assign(rater=ratings.stage.astype(str)), excluded=["2"], difference=0.5, stopping=PANEL
    )
    assert result["dimensions"]["quality"]["stopping"]["stages_run"] == 2


def test_tests_that_ignore_the_stopping_say_so():
    ratings = in_stages(simulate(0))
    staged = build_report(analyze(ratings, difference=0.5, stopping=Rule(0.5, equal_looks(4))))
    texts = [getattr(block, "text", "") for block in staged.sections[1].blocks]
    assert texts.index(IGNORES_STOPPING) < texts.index("On new papers: the mixed model")
    assert "fixed size" not in repr(build_report(analyze(ratings)))


def test_one_raters_equivalence_is_qualified_and_explained():
    overview = repr(build_report(analyze(gaps((40, 0, 0.5)), difference=0.5)).sections[0])
    assert "'Equivalent for this rater'" in overview
    assert "“Equivalent” means" in overview
    assert "“Holds” means" not in overview


def test_a_difference_wider_than_the_scale_is_refused():
    ratings = simulate(0)
    for refused in (
        lambda: analyze(ratings, difference=30),
        lambda: d2s_eval.plan_power(30),
        lambda: d2s_eval.plan_power(30, pilot=ratings),
    ):
        with pytest.raises(ValueError, match=r"spans 5 points|below 5 points"):
            refused()
    assert analyze(ratings.assign(score=ratings.score.clip(1, 2)), difference=1)["status"] == "ok"


def test_the_planner_doubts_a_variance_of_zero_and_names_the_budget():
    plan = plan_power(0.5, variances=Variances(0, 0.06, 0, 0.8))
    text = repr(power_report(plan))
    assert text.count("was estimated as zero") == 2
    assert f"set the budget to {plan.staged.greatest.raters} places" in text


def test_a_pilot_without_papers_plans_none():
    needed = d2s_eval.plan_power(
        pilot=simulate(0).assign(item=lambda f: f.paper + f.item).drop(columns="paper")
    ).needed
    assert needed.papers == needed.items


def test_systems_with_the_same_score_on_every_item_stand_equal():
    met = [("r1", "a", "hard"), ("r1", "b", "easy"), ("r2", "b", "hard"), ("r2", "a", "easy")]
    frame = pd.DataFrame(
        [*met, ("r3", "a", "hard"), ("r3", "b", "easy")], columns=["rater", "system", "item"]
    )
    result = analyze(frame.assign(score=100 * (frame.item == "easy"), dimension="q"), mixed=False)
    assert [row["estimate"] for row in result["dimensions"]["q"]["standings"]] == pytest.approx(
        [50, 50], abs=0.01
    )
