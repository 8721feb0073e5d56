"""What holds for every type of question, alone and in a mix."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.question_rates import false_holds
from benchmarks.simulated_answers import TYPES
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.blocks import Figure, Notice
from d2s_eval.stats.figures import draw_figure
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.power import Variances, plan_power, power_report
from d2s_eval.stats.report import build_report

DESIGN = {"raters": 24, "papers": 16, "means": (0, 1.5, -1.5)}
each_type = pytest.mark.parametrize("kind", TYPES)


def only(result):
    (data,) = result["dimensions"].values()
    return data


def changed(tables, change):
    return {name: each if name == "questions" else change(each) for name, each in tables.items()}


def blocks(result, kind):
    return [
        block for section in build_report(result).sections for block in section.blocks if type(block) is kind
    ]


@each_type
def test_a_large_difference_holds_and_the_best_stands_first(kind):
    tables = TYPES[kind](1, **DESIGN)
    if kind == "several":
        tables["questions"] = {"faults": {"option": "long", "lower_is_better": True}}
    result = analyze(**tables)
    data, report = only(result), build_report(result)

    assert [row["system"] for row in data["standings"]] == ["s01", "s00", "s02"]
    assert all(row["ci_low"] < row["estimate"] < row["ci_high"] for row in data["standings"])
    assert data["verdicts"][2]["outcome"] == "holds"
    headlines = [verdict.headline for verdict in report.sections[1].blocks[0].items]
    assert any(each.startswith("s01") and "s02: the difference holds for new" in each for each in headlines)
    assert "s01 over s02" in repr(report.sections[-1])
    assert "standings" in latex_tables(report)
    assert json.loads(json.dumps(result, allow_nan=False)) == result


@each_type
def test_a_difference_rarely_holds_where_there_is_none(kind):
    # At a true rate of 5%, more than 3 of 20 has a chance of 2%. benchmarks/question_rates.py runs 500.
    assert false_holds(kind, "4 papers", range(20)) <= 3 / 20


@pytest.mark.parametrize("kind", ["preference", "ranking", "yes-no"])
def test_a_difference_on_a_few_papers_does_not_hold_for_new_ones(kind):
    papers_disagree = {"raters": 60, "papers": 4, "variances": Variances(0, 0.6, 0, 0.5), "means": (0, 0)}
    outcomes = [
        only(analyze(**TYPES[kind](seed, **papers_disagree)))["verdicts"][0]["outcome"] for seed in range(10)
    ]

    assert outcomes.count("these_only") >= 4
    assert outcomes.count("holds") <= 1


@each_type
@pytest.mark.parametrize("rows", [2, 7, 40])
def test_a_study_that_has_barely_begun_gives_a_report(kind, rows):
    result = analyze(
        **changed(TYPES[kind](rows, raters=2), lambda table: table.sort_values("item").head(rows))
    )

    assert "holds" not in {v["outcome"] for data in result["dimensions"].values() for v in data["verdicts"]}
    assert "nan" not in latex_tables(build_report(result))


@pytest.mark.parametrize("kind", ["slider", "yes-no", "spans"])
def test_one_system_alone_has_an_interval_and_no_verdict(kind):
    result = analyze(**TYPES[kind](1, means=(0,)))
    (standing,) = only(result)["standings"]

    assert standing["ci_low"] < standing["estimate"] < standing["ci_high"]
    assert only(result)["verdicts"] == []
    assert "Only one system" in blocks(result, Notice)[0].text


@pytest.mark.parametrize("kind", ["slider", "yes-no", "spans"])
def test_one_output_at_a_time_gives_verdicts(kind):
    tables = TYPES[kind](1, **DESIGN, shown=1, papers_per_rater=8, items_per_rater=24)
    result = analyze(**tables)

    assert only(result)["verdicts"][2]["outcome"] == "holds"
    assert "Effect of position" not in repr(build_report(result))


@pytest.mark.parametrize("kind", TYPES)
def test_one_rater_gives_a_verdict_for_that_rater_only(kind):
    design = {"raters": 1, "papers": 60, "papers_per_rater": 60, "items_per_rater": 60, "means": (2, 0)}
    result = analyze(**TYPES[kind](1, **design))
    (verdict,) = only(result)["verdicts"]

    assert (verdict["outcome"], verdict["untested"]) == ("these_raters", "too_few_raters")
    assert only(result)["standings"][0]["ci_low"] is not None
    assert "holds on new papers, for this rater" in repr(build_report(result))


@each_type
def test_a_group_has_the_standings_of_its_items_alone(kind):
    tables = changed(
        TYPES[kind](2), lambda table: table.assign(domain=np.where(table.paper < "p04", "news", None))
    )
    result = analyze(**tables, by="domain")
    news = analyze(**changed(tables, lambda table: table[table.domain == "news"]))

    assert [group["group"] for group in result["by"]["groups"]] == ["", "news"]
    assert list(result["by"]["groups"][1]["standings"].values()) == [only(news)["standings"]]
    assert result["by"]["groups"][1]["n_items"] == news["n_items"]
    assert "(blank)" in repr(build_report(result))


@pytest.mark.parametrize("kind", ["preference", "yes-no", "spans"])
def test_excluded_raters_count_only_when_put_back(kind):
    tables = TYPES[kind](1, **DESIGN)
    excluded = [f"r{number:02}" for number in range(2, 24)]
    result = analyze(**tables, excluded=excluded)

    assert (
        result["dimensions"]
        == analyze(**changed(tables, lambda table: table[table.rater < "r02"]))["dimensions"]
    )
    assert result["exclusions"]["raters"] == excluded
    assert any(change["with"]["outcome"] == "holds" for change in result["exclusions"]["changes"])
    assert "s01 " in repr(build_report(result).sections[-2].blocks[-1].rows[-1][-1])


def test_a_mix_gives_what_each_question_gives_alone_and_draws_every_figure():
    parts = [TYPES[kind](1, raters=6) for kind in TYPES if kind != "yes-no"]
    mix = {name: table for part in parts for name, table in part.items()}
    mix["questions"] = {"errors": {}, **mix["questions"]}
    result = analyze(**mix)

    assert list(result["dimensions"]) == ["errors", "adequacy", "overall", "fluency", "order", "faults"]
    assert result["dimensions"] == {
        name: data for part in parts for name, data in analyze(**part)["dimensions"].items()
    }
    assert (result["n_raters"], result["systems"]) == (6, ["s00", "s01", "s02", "s03"])
    figures = {block.name: draw_figure(result, block.name) for block in blocks(result, Figure)}
    assert len(figures) == 8
    assert "lower is" in " ".join(figures["means"].axes[0].get_xlabel().split())


def test_questions_keep_their_own_scales_and_directions():
    likert = simulate(1, means=(1, 0))
    ratings = pd.concat(
        [likert, likert.assign(dimension="slips"), TYPES["slider"](1, means=(1, 0))["ratings"]]
    )
    questions = {"slips": {"labels": list("0123456"), "lower_is_better": True}}
    result = analyze(ratings, questions=questions)
    quality, slips, adequacy = (result["dimensions"][name] for name in ("quality", "slips", "adequacy"))

    assert (quality["points"], slips["points"][0], adequacy["range"]) == ([1, 2, 3, 4, 5, 6], 0, [0, 100])
    assert slips["standings"] == quality["standings"][::-1]
    assert sum(adequacy["by_system"][0]["histogram"]) == adequacy["by_system"][0]["n_ratings"]
    assert "s01 is rated lower (better) than s00" in repr(build_report(result))
    assert "against the standings" not in repr(build_report(result))
    assert all(axes.get_legend() for axes in draw_figure(result, "scores").axes)


def test_repeated_ratings_count_once():
    once = simulate(1, means=(0.5, 0))
    twice = pd.concat([once.assign(score=once.score - 1), once.assign(score=once.score + 1)])
    data = only(analyze(twice))

    assert data["verdicts"] == only(analyze(once))["verdicts"]
    assert data["krippendorff"] == only(analyze(once))["krippendorff"]
    assert data["repeats"] == {"n_outputs": len(once), "n_ratings": len(twice), "same": 0, "mean_gap": 2}


def test_a_slider_s_interval_alpha_equals_krippendorff_s_formula():
    ratings = pd.DataFrame(
        {"rater": list("xyxyxy"), "item": list("aabbcc"), "score": [10, 20, 50, 70, 90, 90]}
    )
    alpha = only(analyze(ratings.assign(system="s", dimension="q")))["krippendorff_interval"]["alpha"]

    assert alpha == pytest.approx(1 - (100 + 400 + 0) / 3 / (2 * ratings.score.var()))


def test_the_overview_warns_where_no_rater_saw_both_systems():
    ratings = simulate(1, means=(1, 0))
    between = ratings[ratings.rater.str[1:].astype(int) % 2 == ratings.system.str[1:].astype(int)]

    assert any("No rater judged both" in notice.text for notice in blocks(analyze(between), Notice))
    assert not blocks(analyze(ratings), Notice)


def test_no_sentence_states_a_gap_that_the_scale_cannot_hold():
    result = analyze(simulate(3, raters=3, papers=3, erratic=30, means=(0,) * 5), scale=list("123456"))

    assert max(v["general"]["ci_high"] for v in only(result)["verdicts"] if v["general"]) > 5
    assert "ahead by 5.00" in repr(build_report(result))


@pytest.mark.parametrize(
    ("kind", "spoil", "message"),
    [
        (
            "preference",
            lambda t: t.assign(choice="left"),
            "row 0 of the choices, the choice is not one of 'a'",
        ),
        ("preference", lambda t: t.assign(system_b=t.system_a), "system_a and system_b are the same"),
        ("preference", lambda t: t.drop(columns="dimension"), "choices need a column named 'dimension'"),
        ("best-worst", lambda t: t.assign(pick="top"), "the pick is not one of"),
        (
            "best-worst",
            lambda t: pd.concat([t, t.loc[[5]]]),
            "row 5 of the picks, the rater has already judged",
        ),
        ("ranking", lambda t: t.assign(rank=None), "the rank is blank"),
        ("yes-no", lambda t: t.assign(chosen=2), "chosen is neither 0 nor 1"),
        (
            "yes-no",
            lambda t: t.assign(system=t.system.mask(t.index == 3)),
            "row 3 of the options, the system is blank",
        ),
        ("spans", lambda t: t.assign(weight=-1), "the weight is blank or below 0"),
        ("spans", lambda t: t.assign(end=None), "only one of start and end"),
        ("spans", lambda t: t.assign(end=t.start - 1), "ends before it starts"),
        ("slider", lambda t: t.assign(score=101), "the score is not from 0 to 100"),
    ],
)
def test_a_bad_table_is_refused_in_plain_words(kind, spoil, message):
    with pytest.raises(ValueError, match=message):
        analyze(**changed(TYPES[kind](1, raters=2), spoil))


def test_a_name_serves_one_question_and_a_split_needs_its_column():
    choices = TYPES["preference"](1, raters=2)["choices"]
    with pytest.raises(ValueError, match="Both the ratings and the choices have a question named 'overall'"):
        analyze(simulate(1, dimensions=["overall"]), choices=choices)
    with pytest.raises(ValueError, match="choices need a column named 'domain'"):
        analyze(choices=choices, by="domain")


def test_a_slider_is_planned_as_a_stretched_scale():
    assert plan_power(10, question="slider").needed == plan_power(0.5).needed
    assert (
        plan_power(10, question="slider", systems_per_round=1).needed.raters > plan_power(0.5).needed.raters
    )


def test_a_pilot_of_preferences_shows_where_its_variance_lies():
    design = {"raters": 150, "papers": 60, "papers_per_rater": 5, "items_per_rater": 20}
    pilot = analyze(**TYPES["preference"](1, **design, variances=Variances(0.5, 0, 0, 0.5)))
    variances = Variances.from_result(pilot, "overall")
    plan = plan_power(0.3, question="preference", variances=variances)

    assert variances.rater_system > 5 * (variances.paper_system + variances.item_system)
    assert plan.needed.raters > plan_power(0.3, question="preference").needed.raters
    assert "65% against 35%" in repr(power_report(plan))
    with pytest.raises(ValueError, match="Only scales, sliders, preferences"):
        Variances.from_result(analyze(**TYPES["yes-no"](1)), "faithful")
