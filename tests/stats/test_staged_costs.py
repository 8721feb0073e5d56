import pytest

from d2s_eval.stats.power import Variances, plan_power, power_report
from d2s_eval.stats.sequential.costs import expected_share, mostly_once


def test_one_stage_of_a_panel_is_the_paired_t_test():
    shape = {"systems": 2, "items_per_rater": 1, "papers_per_rater": 1, "ratings_per_item": 1, "panel": 1}
    plan = plan_power(0.5, variances=Variances(0, 0, 0.5, 0), stages=1, **shape)
    assert (plan.needed.raters, plan.needed.items) == (1, 34)  # R's power.t.test gives 33.4.
    assert plan.staged.greatest.items == pytest.approx(34, abs=1)


def test_the_greatest_size_grows_by_rpacts_inflation_factor():
    shape = {"systems": 2, "repeated_share": 0}
    once, staged = (plan_power(0.1, stages=stages, **shape).staged.greatest.raters for stages in (1, 10))
    assert staged / once == pytest.approx(1.178, abs=0.04)  # From getDesignCharacteristics.


def test_costs_fall_as_the_systems_lie_further_apart():
    plan = plan_power(0.3, ratings_per_item=3)
    staged = plan.staged
    costs = [
        each.outputs_read for each in (staged.if_far_apart, staged.expected, staged.greatest, plan.needed)
    ]
    assert costs == sorted(costs)
    assert staged.greatest.power >= 0.8
    assert staged.repeated_share == pytest.approx(0.1, abs=0.01)
    share = expected_share(mostly_once(plan, 0.1), 0.3, staged.ends, staged.spending)
    assert share * staged.greatest.outputs_read == pytest.approx(staged.expected.outputs_read)
    assert f"Rate {staged.items_once} items once, and {staged.items_repeated} (10%) twice" in repr(
        power_report(plan)
    )


def test_single_ratings_save_most_where_raters_agree_and_cost_nothing_where_they_do_not():
    def saving(variances):
        plan = plan_power(0.2, variances=variances, ratings_per_item=3, panel=3, stages=1)
        return plan.needed.outputs_read / plan.staged.greatest.outputs_read

    assert saving(Variances(0, 0, 1, 0)) == pytest.approx(3 / 1.1, rel=0.05)
    assert saving(Variances(0, 0, 0, 1)) == pytest.approx(1, rel=0.05)


def test_where_items_run_out_more_of_them_are_repeated():
    staged = plan_power(0.4, max_items=100).staged
    assert (staged.greatest.items, staged.items_once, staged.repeated_share) == (100, 0, 1)
    assert staged.ratings_per_repeated_item >= 3


@pytest.mark.parametrize("difference", [0.6, 1, 4.9])
def test_a_small_study_gets_fewer_stages(difference):
    ends = (0, *plan_power(difference).staged.ends)
    assert 2 <= len(ends) < 10
    assert min(ends[n + 1] - ends[n] for n in range(len(ends) - 1)) >= 3


def test_too_few_papers_leave_no_staged_plan_either():
    assert plan_power(0.3, max_papers=4).staged is None


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ({"stages": 21}, "from 1 to 20 stages"),
        ({"repeated_share": 10}, "from 0 to 1"),
        ({"panel": 1}, "a rater for each rating"),
        ({"question": "spans"}, "needs a pilot"),
        ({"question": "best_worst"}, "and not 'best_worst'"),
        ({"question": "options", "difference": 10}, "below 1"),
        ({"question": "ranking", "systems_per_round": 1}, "two systems a round"),
    ],
)
def test_impossible_plans_are_refused(question, said):
    with pytest.raises(ValueError, match=said):
        plan_power(**{"difference": 0.5} | question)
