import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, t

from benchmarks.simulated_answers import TYPES
from benchmarks.simulated_studies import simulate
from benchmarks.staged_rates import DESIGNS, error_rates
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.report import build_report
from d2s_eval.stats.sequential.review import review
from d2s_eval.stats.sequential.rule import Rule, equal_looks

PANEL = Rule(0.5, equal_looks(5), "these_raters", "pocock")
RPACT = (2.4379767, 2.4268139, 2.4101938, 2.3966454, 2.3859846)  # Its bounds for that rule, with two systems.
CROWD = {"raters": 40, "papers": 80, "items_per_paper": 4, "team": 1}


def gaps(*stages):
    """Give one rater's scores for `a` and `b`, whose gaps in each stage have that size, mean and SD."""
    rows = []
    for stage, (size, mean, sd) in enumerate(stages, 1):
        for number in range(size):
            row = {"rater": "r", "item": f"{stage}-{number}", "dimension": "quality", "stage": stage}
            rows += [
                row | {"system": "a", "score": mean + sd * (-1) ** number},
                row | {"system": "b", "score": 0},
            ]
    return pd.DataFrame(rows)


def in_stages(frame, stages=4):
    return frame.assign(stage=frame.rater.str[1:].astype(int) * stages // frame.rater.nunique() + 1)


def verdicts(rule, **tables):
    dimensions = analyze(**tables, difference=rule.difference, stopping=rule, mixed=False)["dimensions"]
    return {
        (name, each["a"], each["b"]): each for name, data in dimensions.items() for each in data["verdicts"]
    }


def state(rule, ratings, stage):
    (pair,) = review(rule, systems=["a", "b"], stage=stage, ratings=ratings).pairs
    return pair.state, pair.stage


def test_the_interval_is_the_paired_t_interval_at_the_looks_own_level():
    ratings = gaps((20, 0.1, 1), (20, 0.9, 1))
    differences = ratings.query("system == 'a'").score
    reach = t.isf(norm.sf(RPACT[1]), 39) * differences.sem()
    verdict = verdicts(PANEL, ratings=ratings)["quality", "a", "b"]
    assert (verdict["outcome"], verdict["stage"]) == ("these_raters", 2)
    assert [verdict["panel"]["ci_low"], verdict["panel"]["ci_high"]] == pytest.approx(
        [0.5 - reach, 0.5 + reach], abs=1e-4
    )


def test_a_difference_that_one_look_would_show_is_not_enough_for_a_look_among_five():
    ratings = gaps((40, 0.36, 1))
    assert analyze(ratings)["dimensions"]["quality"]["verdicts"][0]["outcome"] == "these_raters"
    assert verdicts(PANEL, ratings=ratings)["quality", "a", "b"]["outcome"] == "not_shown"
    assert state(PANEL, ratings, 1) == ("open", None)


def test_one_look_gives_the_fixed_studys_test():
    ratings = simulate(3, means=(0.6, 0.2, 0, 0)).assign(stage=1)
    fixed = analyze(ratings)["dimensions"]["quality"]["verdicts"]
    staged = verdicts(replace(PANEL, looks=(1,)), ratings=ratings).values()
    for once, ruled in zip(fixed, staged, strict=True):
        assert ruled["panel"]["ci_low"] == pytest.approx(once["panel"]["ci_low"])
        assert ruled["panel"]["p"] == pytest.approx(once["panel"]["p"])


def test_a_settled_pair_stays_settled_and_its_estimate_uses_every_rating():
    ratings = gaps((20, 0.9, 1), (20, -0.5, 1))
    verdict = verdicts(PANEL, ratings=ratings)["quality", "a", "b"]
    assert state(PANEL, ratings, 2) == ("different", 1)
    assert (verdict["outcome"], verdict["estimate"]) == ("these_raters", pytest.approx(0.2))
    assert 0 < verdict["panel"]["ci_low"] <= verdict["estimate"] < verdict["panel"]["ci_high"]


@pytest.mark.parametrize("first", [(20, 0.9, 1), (50, 0, 0.3)])
def test_no_claim_survives_later_ratings_that_contradict_it(first):
    verdict = verdicts(PANEL, ratings=gaps(first, (50, -1.6, 9)))["quality", "a", "b"]
    assert (verdict["stage"], verdict["outcome"]) == (1, "not_shown")


def test_later_stages_do_not_count_at_an_earlier_look():
    assert state(PANEL, gaps((20, 0, 1), (20, 3, 1)), 1) == ("open", None)


def test_the_first_look_whose_limits_lie_within_the_difference_settles_equivalence():
    ratings = gaps(*[(20, 0, 1.5)] * 3)
    assert state(PANEL, ratings, 3) == ("equivalent", 3)
    assert state(replace(PANEL, difference=1), ratings, 3) == ("equivalent", 1)
    assert verdicts(PANEL, ratings=ratings)["quality", "a", "b"]["outcome"] == "equivalent"


def test_old_ratings_are_not_held_against_a_later_and_lower_bound():
    rule = replace(PANEL, difference=0.1, looks=(0.2, 1), spending="obrien_fleming")
    first = gaps((40, 0.55, 1))
    others = gaps((0, 0, 0), (10, 0, 1)).replace({"system": {"a": "c"}})
    assert verdicts(rule, ratings=pd.concat([first, others]))["quality", "a", "b"]["outcome"] == "not_shown"
    assert verdicts(rule, ratings=first.assign(stage=2))["quality", "a", "b"]["outcome"] == "these_raters"


def test_a_system_retires_once_its_pairs_are_settled_on_every_question_that_decides():
    rule, systems = Rule({"quality": 0.2}, equal_looks(4)), ["s00", "s01", "s02"]
    ratings = pd.concat(
        in_stages(simulate(0, **CROWD, means=means, dimensions=[name]))
        for name, means in (("quality", (2, 0, 0)), ("style", (0, 0, 0)))
    )
    found = review(rule, systems=systems, stage=1, ratings=ratings)
    assert (found.active, found.stop, len(found.pairs)) == (("s01", "s02"), False, 3)
    for waiting in (0.2, {"quality": 0.2, "unanswered": 0.2}):
        assert review(
            replace(rule, difference=waiting), systems=systems, stage=1, ratings=ratings
        ).active == tuple(systems)
    assert review(rule, systems=systems, stage=4, ratings=ratings).stop
    assert review(rule, systems=systems[:2], stage=1, ratings=ratings).stop
    assert verdicts(rule, ratings=ratings)["style", "s00", "s01"]["method"] == "stopping_rule"


def test_a_system_or_a_study_without_answers_stays_open():
    assert review(PANEL, systems="abc", stage=1, ratings=gaps((20, 3, 1))).active == ("a", "b", "c")
    assert not review(PANEL, systems="ab", stage=1, ratings=gaps((20, 3, 1)), excluded=["r"]).stop


@pytest.mark.parametrize("kind", ["slider", "preference", "best-worst", "ranking", "yes-no", "spans"])
def test_every_type_of_question_settles_as_its_report_says(kind):
    tables = TYPES[kind](1, **CROWD, means=(1.2, 0, 0))
    tables = {name: each if name == "questions" else in_stages(each) for name, each in tables.items()}
    rule = Rule(0.05, equal_looks(4))
    found = review(rule, systems=["s00", "s01", "s02"], stage=4, **tables)
    assert [pair.state for pair in found.pairs] == ["different", "different", "open"]
    final = verdicts(Rule(**json.loads(json.dumps(asdict(rule)))), **tables).values()
    assert [each["stage"] for each in final] == [pair.stage for pair in found.pairs]
    assert [each["outcome"] for each in final] == ["holds", "holds", "not_shown"]


def test_the_report_says_that_the_verdicts_allow_for_the_looks():
    result = analyze(gaps((20, 0.9, 1)), difference=0.5, stopping=PANEL)
    assert result["dimensions"]["quality"]["stopping"]["bounds"] == pytest.approx(RPACT, abs=2e-5)
    assert "ran 1 of 5 planned stages" in repr(build_report(result))


def test_stages_that_the_rule_does_not_have_are_refused():
    with pytest.raises(ValueError, match="reach stage 6, but the rule has only 5"):
        verdicts(PANEL, ratings=gaps(*[(4, 0, 1)] * 6))
    with pytest.raises(ValueError, match="no stage 6"):
        state(PANEL, gaps((4, 0, 1)), 6)


def test_a_staged_study_seldom_errs():
    rates = error_rates(replace(DESIGNS["40 new raters, each item once"], stages=5), range(50))
    assert np.max(list(rates.values())) <= 0.1


def votes(*stages):
    """Give votes by new raters on new items. Each stage lists how often `a` beat `b`, as (a, b, wins)."""
    rows = [(stage, a, b) for stage, results in enumerate(stages, 1) for a, b, n in results for _ in range(n)]
    frame = pd.DataFrame(rows, columns=["stage", "system_a", "system_b"])
    return frame.assign(choice="a", dimension="q", rater=frame.index, item=frame.index)


def test_a_system_that_wins_every_comparison_is_settled_and_retires():
    rule = Rule(0.2, equal_looks(4))
    choices = votes([("x", "y", 20), ("x", "z", 20), ("y", "z", 11), ("z", "y", 9)])
    found = review(rule, systems="xyz", stage=1, choices=choices)
    assert ([pair.state for pair in found.pairs], found.active) == (["different"] * 2 + ["open"], ("y", "z"))
    best, _, close = verdicts(rule, choices=choices).values()
    assert (best["outcome"], best["stage"], best["estimate"]) == ("holds", 1, 1)
    assert 0 < best["general"]["ci_low"] < best["general"]["ci_high"] == 1
    assert close["general"]["estimate"] == pytest.approx(0.1)
    assert not review(rule, systems="xy", stage=1, choices=votes([("x", "y", 6)])).stop


def test_a_pair_settled_without_strengths_stays_settled_once_they_are_finite():
    choices = votes([("x", "y", 20)], [("x", "y", 10), ("y", "x", 10)])
    (verdict,) = verdicts(Rule(0.2, equal_looks(4)), choices=choices).values()
    assert (verdict["outcome"], verdict["stage"]) == ("holds", 1)
    assert verdict["estimate"] == pytest.approx(np.log(3))
    assert 0 < verdict["general"]["ci_low"] <= verdict["estimate"]
