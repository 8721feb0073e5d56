import pandas as pd
import pytest

from benchmarks.simulated_studies import simulate
from d2s_eval.stats import mixed
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.power import Variances

CLEAR = (1.5, 0, 0)


def quality(ratings, **options):
    return analyze(ratings, **options)["dimensions"]["quality"]


def first_pair(ratings, **options):
    return quality(ratings, **options)["verdicts"][0]


def test_a_clear_difference_holds_and_equal_systems_are_not_shown():
    first, _, equal = quality(simulate(0, means=CLEAR))["verdicts"]
    assert first["outcome"] == "holds"
    assert first["general"]["ci_low"] < 1.5 < first["general"]["ci_high"]
    assert equal["outcome"] == "not_shown"
    assert equal["general"]["ci_low"] < 0 < equal["general"]["ci_high"]


def test_a_difference_that_comes_from_one_paper_holds_only_on_these():
    ratings = simulate(
        0, raters=40, papers=4, means=(0, 0), variances=Variances(paper_system=0), likert=False
    )
    ratings.loc[(ratings.paper == "p00") & (ratings.system == "s00"), "score"] += 3
    assert first_pair(ratings)["outcome"] == "these_only"


@pytest.mark.parametrize("papers", [1, 2])
def test_nothing_holds_on_one_or_two_papers(papers):
    verdict = first_pair(
        simulate(0, raters=30, papers=papers, papers_per_rater=1, items_per_paper=9, means=CLEAR)
    )
    assert (verdict["outcome"], verdict["untested"]) == ("these_only", "too_few_sources")


def test_nothing_holds_with_two_raters():
    verdict = first_pair(simulate(0, raters=2, papers_per_rater=8, items_per_rater=40, means=CLEAR))
    assert (verdict["general"], verdict["untested"]) == (None, "too_few_raters")


def test_a_system_on_two_papers_does_not_borrow_the_others_papers():
    verdicts = quality(simulate(0, raters=40, means=(1.5, 0, -1.5), last_system_papers=2))["verdicts"]
    assert [verdict["outcome"] for verdict in verdicts] == ["holds", "these_only", "these_only"]


def test_a_variance_estimated_as_zero_does_not_lend_three_papers_many_degrees_of_freedom():
    ratings = simulate(0, raters=40, papers=3, means=(0, 0), likert=False)
    ratings["score"] -= ratings.groupby(["paper", "system"]).score.transform("mean")
    ratings.loc[ratings.system == "s00", "score"] += 0.5
    result = quality(ratings)
    assert result["lmm_interactions"]["contrasts"][0]["p"] < 0.01
    assert result["verdicts"][0]["general"]["p"] > 0.05


def test_an_erratic_system_does_not_borrow_the_others_steadiness():
    steady = Variances(0.01, 0.01, 0.01, 0.1)
    ratings = simulate(0, raters=30, papers=4, means=(0,) * 12, variances=steady, likert=False)
    ratings.loc[ratings.system == "s00", "score"] += ratings.paper.map(
        {"p00": 3, "p01": 3, "p02": 0, "p03": 0}
    )
    result = quality(ratings)
    assert result["lmm_interactions"]["contrasts"][0]["p"] < 0.05
    assert result["verdicts"][0]["outcome"] == "these_only"


def test_an_erratic_one_of_many_equal_systems_does_not_hold():
    size = {"raters": 16, "papers": 24, "items_per_paper": 1, "papers_per_rater": 6, "items_per_rater": 6}
    result = quality(simulate(4, **size, means=(0,) * 8, erratic=3))
    assert min(contrast["p"] for contrast in result["lmm_interactions"]["contrasts"]) < 0.05
    assert "holds" not in {verdict["outcome"] for verdict in result["verdicts"]}


def test_a_system_rated_only_on_easy_papers_is_compared_on_those():
    ratings = simulate(0, raters=40, means=(0, 0), last_system_papers=4, likert=False)
    ratings.loc[ratings.paper < "p04", "score"] += 3
    result = quality(ratings)
    assert result["anova"]["tukey"][0]["p"] < 0.001
    verdict = result["verdicts"][0]
    assert (verdict["outcome"], verdict["same_items"], verdict["n_sources"]) == ("not_shown", False, 4)


def test_systems_without_a_shared_item_are_compared_as_independent_items():
    ratings = simulate(0, means=CLEAR).drop(columns="paper")
    first, _, equal = quality(ratings.assign(item=ratings.item + ratings.system))["verdicts"]
    assert (first["outcome"], first["n_items"], first["independent_items"]) == ("holds", 0, True)
    assert first["general"]["ci_low"] < 1.5 < first["general"]["ci_high"]
    assert equal["outcome"] == "not_shown"


def test_one_item_shared_by_chance_does_not_discard_the_others():
    ratings = simulate(0, means=CLEAR).drop(columns="paper")
    items = ratings.item.where(ratings.item == ratings.item[0], ratings.item + ratings.system)
    verdict = first_pair(ratings.assign(item=items))
    assert (verdict["outcome"], verdict["n_items"], verdict["independent_items"]) == ("holds", 1, True)


def test_raters_who_each_saw_one_system_still_give_a_verdict():
    ratings = simulate(0, raters=24, means=CLEAR)
    result = quality(ratings.assign(rater=ratings.rater + ratings.system))
    assert result["anova"]["status"] == "most_raters_dropped"
    assert result["lmm_interactions"]["dropped_terms"] == [{"term": "rater:system", "same_as": "rater"}]
    assert result["verdicts"][0]["outcome"] == "holds"


def test_two_complete_raters_who_happen_to_agree_do_not_stop_the_mixed_model():
    ratings = simulate(0, raters=24, means=CLEAR)
    complete = ratings.rater < "r02"
    ratings.loc[complete, "score"] = 4
    result = quality(ratings[complete | (ratings.system != "s02")])
    assert result["n"] == 2
    assert result["verdicts"][0]["outcome"] == "holds"


def test_one_rater_a_system_proves_nothing():
    ratings = simulate(0, raters=1, papers_per_rater=8, items_per_rater=40, means=CLEAR)
    assert first_pair(ratings.assign(rater=ratings.system))["outcome"] == "not_shown"


def test_nothing_holds_where_the_mixed_model_is_skipped():
    skipped = first_pair(simulate(0, means=CLEAR), mixed=False)
    assert (skipped["outcome"], skipped["untested"]) == ("these_raters", "skipped")


def test_clustered_errors_take_the_place_of_a_model_that_would_be_too_slow(monkeypatch):
    ratings = simulate(0, raters=40, papers=40, means=CLEAR)
    fitted = first_pair(ratings)["general"]
    monkeypatch.setattr(mixed, "MAX_EFFECTS", 10)
    first, _, equal = quality(ratings)["verdicts"]
    assert (first["outcome"], first["method"], equal["outcome"]) == ("holds", "clustered", "not_shown")
    assert first["general"]["ci_low"] == pytest.approx(fitted["ci_low"], abs=0.1)


def test_excluded_raters_are_left_out_and_tried_again():
    honest = simulate(0, raters=8, means=(1.2, 0))
    contrary = simulate(1, raters=6, means=(-2, 0))
    contrary["rater"] += "x"
    both = pd.concat([honest, contrary])

    result = analyze(both, excluded=set(contrary.rater))

    assert result["dimensions"] == analyze(honest)["dimensions"]
    assert result == analyze(both.assign(excluded=both.rater.str.endswith("x")))
    [change] = result["exclusions"]["changes"]
    assert change["without"] == {"outcome": "holds", "higher": "s00"}
    assert change["with"]["outcome"] == "not_shown"
