"""Choices, picks, options and spans, on tables small enough to work out on paper and on published studies."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_answers import preference
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.report import build_report
from tests.stats.comparing import assert_same
from tests.stats.test_questions import only


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split()).assign(dimension="q")


def votes(*results):
    """Give each pair's choices, such as "aab=", by five raters in turn, each on an item of its own."""
    cast = [(a, b, {"=": "tie"}.get(choice, choice)) for a, b, choices in results for choice in choices]
    return table("rater item system_a system_b choice", *((n % 5, n, *vote) for n, vote in enumerate(cast)))


def test_a_tie_is_half_a_win_and_a_blank_choice_is_counted():
    choices = votes(("x", "y", "aaaaab==")).assign(strength=list("22111112"))
    result = analyze(choices=pd.concat([choices, choices.head(1).assign(choice=None)]))
    data = only(result)

    assert [row["estimate"] for row in data["standings"]] == pytest.approx([np.log(3) / 2, -np.log(3) / 2])
    assert_same(data["by_system"][0], {"wins": 5, "ties": 2, "losses": 1, "best_worst": 50})
    assert data["by_strength"][0] == {"strength": "1", "wins": {"x": 3, "y": 1}}
    assert (result["n_ratings"], result["n_without_score"]) == (8, 1)


def test_an_unbeaten_system_has_no_strength_and_is_judged_on_its_meetings():
    result = analyze(choices=votes(("top", "x", "a" * 30), ("x", "y", "ab" * 10)))
    data = only(result)

    assert (data["status"], data["groups"][0]) == ("no_finite_estimate", ["top"])
    assert (data["standings"][0]["estimate"], data["standings"][0]["raw"]) == (None, 1)
    assert [(v["outcome"], v["untested"]) for v in data["verdicts"]] == [
        ("holds", None),
        ("not_shown", "never_met"),
        ("not_shown", None),
    ]
    assert "no finite estimate exists, as y and x neither won nor tied against top" in repr(
        build_report(result)
    )


def test_disconnected_comparisons_are_said_to_be():
    result = analyze(choices=votes(("p", "q", "aab"), ("x", "y", "abb")))

    assert only(result)["status"] == "disconnected"
    assert sorted(map(sorted, only(result)["groups"])) == [["p", "q"], ["x", "y"]]
    assert "the comparisons are disconnected" in build_report(result).sections[0].blocks[0].text


def test_nothing_but_ties_gives_no_test():
    result = analyze(choices=votes(("x", "y", "=" * 10)))

    assert only(result)["verdicts"][0]["untested"] == "no_variation"
    assert "every comparison was a tie" in repr(build_report(result))


def test_the_effect_of_position_is_apart_from_that_of_system():
    choices = preference(1, raters=60, papers=30, means=(1, 0, 0), position_effect=-0.6)["choices"]
    choices = choices[
        (choices.system_b != "s00") | (choices.index % 3 == 0)
    ]  # The best is mostly shown first.
    sides = [pd.get_dummies(choices[side], dtype=float).to_numpy() for side in ("system_a", "system_b")]
    design = np.column_stack([np.ones(len(choices)), sides[0] - sides[1]])
    intercept = np.linalg.lstsq(design, choices.choice.map({"a": 0.5, "tie": 0, "b": -0.5}))[0][0]
    position = only(analyze(choices=choices))["position"]

    assert position["estimate"] == pytest.approx(intercept)
    assert position["p"] < 0.001
    assert only(analyze(choices=votes(("x", "y", "aab" * 3))))["position"]["status"] == "confounded"


def test_raters_agree_whichever_side_a_system_was_shown_on():
    rows = [
        ("r", 1, "x", "y", "a"),
        ("s", 1, "y", "x", "b"),
        ("r", 2, "x", "y", "b"),
        ("s", 2, "y", "x", "a"),
    ]
    data = only(analyze(choices=table("rater item system_a system_b choice", *rows)))

    assert (data["krippendorff"]["alpha"], data["same_answer"]) == (1, 1)


def test_the_unpicked_are_not_compared_and_rounds_tell_repeats_apart():
    rounds = {1: ["best", "", "", "worst"], 2: ["", "best", "", "worst"]}
    rows = [
        ("r", "i", n, system, pick)
        for n, picks in rounds.items()
        for system, pick in zip("wxyz", picks, strict=True)
    ]
    data = only(analyze(picks=table("rater item round system pick", *rows)))

    assert [row["best_worst"] for row in data["by_system"]] == [50, 50, 0, -100]
    assert [(row["wins"], row["ties"], row["losses"]) for row in data["by_system"]] == [
        (4, 0, 1),
        (4, 0, 1),
        (2, 0, 2),
        (0, 0, 6),
    ]


def test_options_about_the_item_have_shares_and_no_standings():
    rows = [
        (r, i, option, int((i < 3) == (option == "Yes")))
        for r in "abc"
        for i in range(4)
        for option in ("No", "Yes")
    ]
    result = analyze(options=table("rater item option chosen", *rows))
    data = only(result)

    assert (data["about"], data["option"], data["standings"], result["systems"]) == ("item", "Yes", [], [])
    assert [(row["option"], row["share"]) for row in data["options"]] == [("No", 0.25), ("Yes", 0.75)]
    # Raters agree, so the 12 answers are worth no more than their 4 items.
    assert data["options"][1]["ci_low"] < 0.3
    assert "3 raters gave 12 answers about 4 items" in repr(build_report(result))


def test_penalties_categories_and_overlap():
    spans = table(
        "rater item system start end category weight",
        ("r", 1, "x", 0, 10, "fact", 5),
        ("r", 1, "x", 5, 10, "style", 1),  # Within the rater's own first mark.
        ("s", 1, "x", 6, 16, "style", 1),
        ("s", 1, "x", None, None, "omission", 5),
        ("r", 2, "x", None, None, None, 0),
        ("r", 1, "y", None, None, None, 0),
        ("s", 1, "y", 0, 4, "style", 0),
    )
    data = only(analyze(spans=spans))

    assert [(row["system"], row["raw"]) for row in data["standings"]] == [("y", 0), ("x", 3)]
    assert data["by_system"][0] == {"system": "x", "n_ratings": 3, "n_with_error": 2, "n_errors": 4}
    assert data["by_category"][2] == {
        "name": "style",
        "n_errors": 3,
        "weight": 2,
        "by_system": {"x": 2, "y": 1},
    }
    expected = {
        "n_outputs": 2,
        "any_error": 0.5,
        "characters": 2 * 4 / 24,
        "characters_and_category": 2 * 4 / 29,
    }
    assert data["overlap"] == pytest.approx(expected)


def expected(shared, name):
    return json.loads((shared / "studies" / f"{name}.expected.json").read_text())


def assert_strengths(data, theirs):
    assert data["status"] == theirs["status"]
    for ours, row in zip(data["by_system"], theirs["systems"], strict=True):
        assert_same(ours, {key: row[key] for key in ("system", "wins", "ties", "losses")})
        if "best_worst_valid_only" in row:
            assert ours["best_worst"] == pytest.approx(row["best_worst_valid_only"])
    if theirs["status"] == "ok":
        for ours, row in zip(
            data["by_system"] + data["pairs"], theirs["systems"] + theirs["pairs"], strict=True
        ):
            names = {"strength": "estimate", "estimate": "estimate", "se_question": "se_paper"}
            wanted = {names.get(key, key): row[key] for key in row if key in names or key.startswith("se_")}
            assert {key: ours["strength"][key] for key in wanted} == pytest.approx(wanted, abs=1e-5)


def test_reprohum_gives_r_s_strengths_and_errors(shared):
    choices = pd.read_csv(shared / "studies" / "reprohum_d2t.csv")
    assert_strengths(only(analyze(choices=choices)), expected(shared, "reprohum_d2t"))


def test_mt_bench_gives_r_s_strengths_and_errors(shared):
    theirs = expected(shared, "mtbench_votes")
    judges = pd.read_csv(shared / "studies" / "mtbench_votes_judges.csv").rename(columns={"judge": "rater"})
    panels = [(pd.read_csv(shared / "studies" / "mtbench_votes.csv"), theirs["human"])]
    for choices, answer in panels + [
        (own, theirs["judges"][judge]) for judge, own in judges.groupby("rater")
    ]:
        assert_strengths(only(analyze(choices=choices.assign(paper=choices.item.str[:4]))), answer)


def test_xsum_gives_r_s_clustered_log_odds(shared):
    answers = pd.read_csv(shared / "studies" / "xsum_factuality.csv")
    (option,) = only(analyze(options=answers.assign(option="yes", chosen=answers.score)))["options"]
    ours = [row | {"se": row["se_item"]} for row in option["log_odds"]]

    assert_same(ours, expected(shared, "xsum_factuality")["glm_clustered"])


def test_mqm_gives_its_published_scores(shared):
    rows = pd.read_csv(shared / "studies" / "mqm_ted_ende.tsv", sep="\t", quoting=3)
    weight = rows.severity.map({"Major": 5.0, "Minor": 1.0, "No-error": 0.0})
    weight[(rows.severity == "Minor") & (rows.category == "Fluency/Punctuation")] = 0.1
    spans = rows.assign(
        item=rows.seg_id, weight=weight, dimension="q", category=rows.category.where(weight > 0)
    )
    data, theirs = only(analyze(spans=spans)), expected(shared, "mqm_ted_ende")

    assert_same({row["system"]: row["raw"] for row in data["standings"]}, theirs["means"])
    assert {row["name"]: row["n_errors"] for row in data["by_category"]} == theirs["categories"]
    assert_same([test["p"] for test in data["paired_by_item"]], [pair["p_tukey"] for pair in theirs["pairs"]])
