from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import nct, t

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.figures import render_power_figure
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.pairs import pair_errors
from d2s_eval.stats.power import Variances, plan_power, power_report
from d2s_eval.stats.verdicts import compare_pairs


def test_with_two_systems_and_only_raters_varying_it_is_the_paired_t_test():
    needed = plan_power(0.5, systems=2, variances=Variances(0.5, 0, 0, 0)).needed
    assert needed.raters == 34  # R: power.t.test(delta = 0.5, power = 0.8, type = "paired") gives 33.4.
    assert needed.power == pytest.approx(nct.sf(t.isf(0.025, 33), 33, 0.5 * 34**0.5), abs=1e-3)
    assert (needed.papers, needed.items, needed.rater_hours) == (34, 136, 34 * 8 * 4 / 60)


def test_the_real_analysis_has_the_planned_power():
    needed = plan_power(0.7, systems=3, power=0.6).needed
    design = {
        "raters": needed.raters,
        "papers": needed.papers,
        "team": 2,
        "means": (0.7, 0, 0),
        "likert": False,
    }

    def holds(seed):
        """Judge the first pair as `analyze` does, without the paper's method, which "holds" does not use."""
        scores = read_scores(simulate(seed, **design), "score", "ratings")
        model = fit_mixed_model(scores)
        return compare_pairs(scores, pair_errors(scores), [], model)[0]["general"]["p"] < 0.05

    found = np.mean([holds(seed) for seed in range(120)])
    assert found == pytest.approx(needed.power, abs=0.12)


def test_raters_cannot_make_up_for_too_few_papers():
    plan = plan_power(0.3, max_papers=4)
    assert plan.needed is None
    assert "Add papers" in power_report(plan).sections[0].blocks[0].text
    assert render_power_figure(plan, "png").startswith(b"\x89PNG")


def test_the_report_and_curve_show_the_answer():
    plan = plan_power(0.5)
    assert plan.needed in plan.curve
    assert [size.power for size in plan.curve] == sorted(size.power for size in plan.curve)
    assert f"{plan.needed.raters} raters and {plan.needed.items} items" in repr(power_report(plan))
    assert f"{plan.needed.raters} raters".encode() in render_power_figure(plan, "svg")


def test_a_large_pilot_recovers_the_variances():
    truth = Variances(0.3, 0.1, 0.2, 0.5)
    result = analyze(simulate(0, raters=120, papers=60, variances=truth, likert=False))
    assert astuple(Variances.from_result(result, "quality")) == pytest.approx(astuple(truth), abs=0.06)


def test_a_pilot_without_repeats_does_not_promise_that_repeats_help():
    variances = Variances.from_result(analyze(simulate(0, papers=24, team=1)), "quality")
    assert variances.residual == 0 < variances.item_system


def test_a_pilot_that_shares_no_item_does_not_promise_that_items_are_alike():
    ratings = simulate(0).drop(columns="paper")
    result = analyze(ratings.assign(item=ratings.item + ratings.system))
    fitted = result["dimensions"]["quality"]["lmm_interactions"]["variances"]
    assert Variances.from_result(result, "quality").item_system == fitted["item"] > 0


def test_a_pilot_on_two_papers_is_refused():
    with pytest.raises(ValueError, match="at least 3 raters and 3 papers"):
        Variances.from_result(analyze(simulate(0, papers=2)), "quality")


@pytest.mark.parametrize(
    "question",
    [{"difference": float("nan")}, {"power": 80}, {"systems": 1}, {"papers_per_rater": 9}, {"max_papers": 0}],
)
def test_impossible_questions_are_refused(question):
    with pytest.raises(ValueError, match=r"must|needs"):
        plan_power(**{"difference": 0.5, **question})


def test_a_panels_curve_runs_over_items():
    plan = plan_power(0.5, panel=3)
    assert f"{plan.needed.items} items".encode() in render_power_figure(plan, "svg")
