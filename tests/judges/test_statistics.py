import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from scipy import stats

import d2s_eval
from d2s_eval.readers.errors import InputError
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.judges.agreement import correlate
from d2s_eval.stats.judges.assessment import add_judges
from d2s_eval.stats.report import build_report

QUALITY = {"ant": 0.0, "bee": 0.8, "cat": 1.6, "dog": 2.4}


def outputs(items=40, seed=0):
    rng = np.random.default_rng(seed)
    rows = [(f"i{item}", system, mean) for item in range(items) for system, mean in QUALITY.items()]
    frame = pd.DataFrame(rows, columns=["item", "system", "truth"])
    return frame.assign(truth=frame["truth"] + 1.8 + rng.normal(0, 0.7, len(frame)), dimension="q")


def scored(frame, seed, noise=0.6, **columns):
    score = (frame["truth"] + np.random.default_rng(seed).normal(0, noise, len(frame))).round().clip(1, 5)
    return frame.drop(columns="truth").assign(score=score).assign(**columns)


def people(frame, raters=3):
    return pd.concat(
        [scored(frame, rater + 1, rater=f"r{rater}") for rater in range(raters)], ignore_index=True
    )


def chosen(frame, seed, noise=0.6, lean=0.0, **columns):
    """Every pair in both orders. `lean` favours the one shown first."""
    met = frame.merge(frame, on=["item", "dimension"], suffixes=("_a", "_b")).query("system_a != system_b")
    lead = met["truth_a"] - met["truth_b"] + lean + np.random.default_rng(seed).normal(0, noise, len(met))
    return met.drop(columns=["truth_a", "truth_b"]).assign(choice=np.where(lead > 0, "a", "b"), **columns)


def judged(ratings, *judges, **options):
    result = d2s_eval.analyze(ratings, judges=list(judges), mixed=False, **options)
    return result.json["dimensions"]["q"]["judges"], words(result.report)


def words(report):
    return str([each for each in report.sections if each.slug.startswith("judges")])


def assert_holds(found, expected, where=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key.replace("se_question", "se_paper")], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_holds(one, other, where)
    else:
        assert found == (expected if isinstance(expected, str) else pytest.approx(expected, abs=1e-6)), where


def test_summeval_equals_r(shared):
    folder = shared / "studies"
    expected = json.loads((folder / "summeval.expected.json").read_text())
    found = d2s_eval.analyze(folder / "summeval.csv", judges=folder / "summeval_judges.csv", mixed=False).json
    for name, dimension in expected["dimensions"].items():
        assert_holds(found["dimensions"][name]["judges"], dimension["judges"])
    assert_holds(found["alt_test_all_dimensions"], expected["alt_test_all_dimensions"])
    mistral = found["dimensions"]["consistency"]["judges"]["mistral-v03"]
    assert (mistral["alt_test"]["constant"]["answer"], mistral["could_replace"]) == ("5", "no")


def test_mt_bench_equals_r_from_the_command(shared, capsys):
    folder = shared / "studies"
    files = folder / "mtbench_votes.csv", "--judges", folder / "mtbench_votes_judges.csv"
    call_command("analyze", *map(str, files), "--column", "paper=item[1]", "--json")
    found = json.loads(capsys.readouterr().out)["dimensions"]["overall"]["judges"]
    assert_holds(found, json.loads((folder / "mtbench_votes.expected.json").read_text())["judges"])


@pytest.mark.parametrize("seed", range(3))
def test_agreement_and_the_test_equal_plain_loops_on_ragged_data(seed):
    truth = outputs(seed=seed)
    ratings = people(truth, 4).sample(frac=0.7, random_state=seed)
    own = scored(truth, 9, judge="j").sample(frac=0.9, random_state=seed)
    found = judged(ratings, own)[0]["j"]

    wide = ratings.pivot(index=["item", "system"], columns="rater", values="score")
    judge = own.set_index(["item", "system"])["score"].reindex(wide.index)
    wide, judge = wide[judge.notna()], judge.dropna()
    means = wide.mean(axis=1).round(9)
    assert found["output_level"]["spearman"] == pytest.approx(stats.spearmanr(means, judge).statistic)
    assert found["output_level"]["kendall"] == pytest.approx(stats.kendalltau(means, judge).statistic)
    for row in found["alt_test"]["raters"]:
        part = wide[wide[row["rater"]].notna() & (wide.count(axis=1) > 1)]
        others = part.drop(columns=row["rater"])
        errors = [
            others.sub(each, axis=0).pow(2).mean(axis=1) for each in (judge[part.index], part[row["rater"]])
        ]
        lead = np.sign(errors[0] - errors[1])
        assert (row["n"], row["advantage"]) == (len(part), pytest.approx((lead <= 0).mean()))
        assert row["p"] == pytest.approx(stats.ttest_1samp(lead, 0.2, alternative="less").pvalue)
    assert len(found["alt_test"]["raters"]) == 4


def test_each_kind_of_judge_gets_its_answer_and_the_raters_results_do_not_change():
    truth = outputs()
    ratings = people(truth)
    judges = pd.concat(
        [
            scored(truth, 7, noise=0.3, judge="good"),
            scored(truth.assign(truth=6 - truth["truth"]), 7, judge="upside-down"),
            scored(truth.assign(truth=3), 7, noise=1.5, judge="random"),
            scored(truth[:100], 7, noise=0.3, judge="patchy"),
            truth.drop(columns="truth").assign(judge="percent", score=20 * truth["truth"]),
        ]
    )
    result = d2s_eval.analyze(ratings, judges=judges, mixed=False)
    dimension = result.json["dimensions"]["q"]
    found, dimension["judges"] = dimension["judges"], {}

    answers = {name: each["could_replace"] for name, each in found.items()}
    assert answers == {
        "good": "yes",
        "upside-down": "no",
        "random": "no",
        "patchy": "partly",
        "percent": "cannot_tell",
    }
    assert (found["good"]["verdicts"]["right"], found["upside-down"]["verdicts"]["reversed"]) == (6, 6)
    assert (found["random"]["verdicts"]["missed"], found["patchy"]["n_unanswered"]) == (6, 60)
    assert found["percent"]["alt_test"]["status"] == "other_scale"
    assert "Yes: good (model) could have replaced the raters here." in words(result.report)
    assert result.json["dimensions"] == d2s_eval.analyze(ratings, mixed=False).json["dimensions"]


def test_a_constant_answer_passes_the_published_test_and_not_ours():
    truth = outputs(60)
    truth["truth"] = np.where(np.arange(len(truth)) % 13, 9, 2)
    found, text = judged(
        people(truth), scored(truth, 0, judge="five", score=5), scored(truth, 8, 0, judge="sees")
    )
    assert found["five"]["alt_test"]["winning_rate"] == 1
    assert (found["five"]["alt_test"]["status"], found["five"]["could_replace"]) == ("constant_passes", "no")
    assert found["sees"]["alt_test"]["status"] == "passed"
    assert "than always answering 5" in text


def test_the_interval_covers_the_true_correlation_though_outputs_of_an_item_go_together():
    rng, covered = np.random.default_rng(0), 0
    rows = pd.DataFrame({"paper": "", "item": np.repeat(np.arange(25), 6).astype(str), "rival": ""})
    for _ in range(100):
        x, y = (np.repeat(rng.normal(size=25), 6) + rng.normal(0, 0.5, 150) for _ in range(2))
        found = correlate(rows.assign(x=x, y=y), "x", "y", 0)
        covered += found["ci_low"] <= 0 <= found["ci_high"]
    assert covered >= 90


def test_a_lean_toward_the_first_or_the_longer_is_named_and_a_fair_judge_is_not_accused():
    truth = outputs()
    length = np.random.default_rng(5).integers(20, 200, len(truth))
    votes = pd.concat([chosen(truth, n, rater=f"r{n}").query("system_a < system_b") for n in range(3)])
    wordy = truth.assign(truth=truth["truth"] + length / 60)
    judges = [
        chosen(truth.assign(length=[f"{10 * each:,}" for each in length]), 7, 0.3, judge="fair"),
        chosen(truth, 8, lean=1.5, judge="first"),
        chosen(wordy, 9, judge="wordy"),
    ]
    found, text = judged(votes, *judges)

    assert found["fair"]["could_replace"] == "yes"
    assert found["first"]["position_bias"]["ci_low"] > 0.2
    assert (
        found["first"]["position_bias"]["same_in_both_orders"]
        < found["fair"]["position_bias"]["same_in_both_orders"]
    )
    assert found["wordy"]["length_bias"]["excess"]["ci_low"] > 0
    assert (text.count("more wins to what is shown earlier"), text.count("favours longer")) == (1, 1)


def test_scores_that_follow_the_position_alone_show_it():
    truth = outputs(8)
    own = scored(truth, 0, judge="j", position=np.tile([1, 2, 3, 4], 8))
    own = pd.concat([own, own.assign(position=5 - own["position"])]).assign(
        score=lambda rows: rows["position"]
    )
    found, text = judged(people(truth), own)
    assert (found["j"]["position_bias"]["ci_low"], found["j"]["faults"][0]) == (1, "constant")
    assert "higher scores to what is shown later" in text


def test_a_wide_table_of_metrics_meets_scores_and_choices_by_any_spelling(tmp_path):
    truth = outputs()
    metrics = truth.drop(columns=["dimension", "truth"]).assign(
        bleu=truth["truth"] / 9, perplexity=1e4 / 3 ** truth["truth"]
    )
    metrics.assign(system=metrics["system"].str.upper()).to_csv(tmp_path / "metrics.csv", index=False)
    votes = pd.concat([chosen(truth, n, rater=f"r{n}") for n in range(3)])
    for table in (people(truth).assign(paper=lambda rows: "p" + rows["item"].str[-1]), votes):
        found = judged(table, tmp_path / "metrics.csv")[0]
        assert {each["by"] for each in found.values()} == {"metric"}
        assert [found[name]["system_level"]["spearman"] for name in ("bleu", "perplexity")] == [1, -1]


def test_excluded_raters_are_no_yardstick():
    truth = outputs()
    ratings, own = people(truth), scored(truth, 7, judge="j")
    spoiled = pd.concat([ratings.assign(excluded=False), scored(truth, 5, 9, rater="bad", excluded=True)])
    assert judged(spoiled, own)[0] == judged(ratings, own)[0]


def test_one_rater_and_two_items_give_a_report_that_claims_nothing():
    truth = outputs(2)
    found, text = judged(people(truth, 1), scored(truth, 7, judge="j"))
    assert (found["j"]["could_replace"], found["j"]["alt_test"]["status"]) == ("cannot_tell", "too_few")
    assert "cannot tell whether j (model)" in text


def test_options_about_the_item_are_compared_by_the_answer_chosen():
    rows = [
        {
            "rater": who,
            "item": f"i{item}",
            "system": "",
            "dimension": "q",
            "option": option,
            "chosen": int(n == item % 3),
        }
        for who in ("r1", "r2", "j")
        for item in range(36)
        for n, option in enumerate(["Formal", "Casual", "Rude"])
    ]
    frame = pd.DataFrame(rows)
    raters, judge = {"options": frame[frame["rater"] != "j"]}, {"options": frame[frame["rater"] == "j"]}
    result = add_judges(analyze(**raters), raters, judge)
    found = result["dimensions"]["q"]["judges"]["j"]
    assert (found["unit"], found["agreement"], found["could_replace"]) == ("item", 1, "yes")
    assert "Same answer" in words(build_report(result))


def test_what_matches_nothing_is_named_or_refused():
    truth = outputs(6)
    ratings, own = people(truth), scored(truth, 7, judge="j")
    assert "k on “style”" in judged(ratings, pd.concat([own, own.assign(judge="k", dimension="style")]))[1]
    assert "nobody rated: ant.." in judged(ratings, own.replace("ant", "ant."))[1]
    with pytest.raises(InputError, match="no answer to a question"):
        judged(ratings, own.assign(item=own["item"] + "x"))
    with pytest.raises(InputError, match="already answered"):
        judged(ratings, own, own)
    with pytest.raises(InputError, match=r"row \d+.*'oops'"):
        judged(ratings, own.assign(score=["oops", *own["score"][1:]]))
    with pytest.raises(InputError, match="add a column paper"):
        judged(pd.concat([ratings.assign(paper="p"), ratings.assign(paper="o")]), own)
