"""A judge is not marked down for being decided, for a failed call, or for how its table was saved."""

import io
from zipfile import ZipFile

import pandas as pd
import pytest

import d2s_eval
from annotation import lifecycle
from tests.api.client import Api
from tests.building import SYSTEMS, finish, join, work
from tests.judges.test_statistics import chosen, judged, outputs, people, scored
from tests.questions.asking import question, study_asking


def voters(frame):
    return pd.concat([chosen(frame, rater, noise=1.5, rater=f"r{rater}") for rater in range(3)])


def between(votes, *pairs):
    return votes[(votes["system_a"] + " " + votes["system_b"]).isin(pairs)]


def found_pairs(judge):
    return {(each["a"], each["b"]): each["judge"] for each in judge["verdicts"]["pairs"] if each["judge"]}


def test_a_judge_finds_no_fewer_differences_for_never_letting_the_worst_system_win():
    frame = outputs()
    sure = between(chosen(frame, 9, judge="sure"), "ant bee", "bee cat", "cat dog")
    sure = sure.assign(choice=sure["choice"].mask(sure["system_a"].eq("ant"), "b"))
    slipping = sure.assign(judge="slips")
    slipping.loc[sure.index[sure["system_a"].eq("ant")][:3], "choice"] = "a"
    found, text = judged(voters(frame), sure, slipping)
    assert (found["sure"]["status"], found["slips"]["status"]) == ("no_finite_estimate", "ok")
    assert found_pairs(found["sure"]) == found_pairs(found["slips"])
    assert found_pairs(found["sure"])["ant", "dog"] == "dog"  # They never met.
    assert "won or lost all" in text


def test_two_systems_that_only_lost_are_not_put_in_order():
    frame = outputs()
    votes = between(chosen(frame, 9, judge="j"), "ant cat", "bee dog", "cat dog")
    votes = votes.assign(choice=votes["choice"].where(votes["system_a"].eq("cat"), "b"))
    pairs = found_pairs(judged(voters(frame), votes)[0]["j"])
    assert ("ant", "bee") not in pairs
    assert pairs["ant", "dog"] == "dog"


@pytest.mark.parametrize("code", [-1, 99])
def test_a_code_for_a_failed_call_is_no_answer_and_is_named(code):
    frame = outputs()
    good = scored(frame, 9, 0.3)
    failed = good["item"].isin([f"i{number}" for number in range(7)])
    coded = good.assign(judge="coded", score=good["score"].mask(failed, code))
    tenfold = good.assign(judge="tenfold", score=good["score"] * 2)
    found, text = judged(people(frame), coded, good[~failed].assign(judge="blank"), tenfold)
    assert found["coded"] == found["blank"] | {"no_answer_codes": {str(code): 28}}
    assert found["coded"]["could_replace"] == "yes"
    assert f"taken to mean no answer: {code} (28 times)" in text
    assert (found["tenfold"]["no_answer_codes"], found["tenfold"]["n_unanswered"]) == ({}, 0)


def test_a_score_just_off_the_scale_is_named_with_its_remedy_and_the_overview_has_the_answer():
    frame = outputs(12)
    scores = scored(frame, 9, judge="j")
    scores.loc[:1, "score"] = 0
    report = d2s_eval.analyze(people(frame), judges=scores, mixed=False).report
    assert "0 (2 times). If that means no answer, declare it as missing (--missing 0)" in str(report)
    assert "Could a judge have replaced the raters on q?" in str(report.sections[0])


def test_a_saved_index_is_no_metric_and_no_column_is_made_up(tmp_path):
    frame = outputs(12)
    frame.drop(columns="dimension").to_csv(tmp_path / "j.csv")
    found, text = judged(people(frame), tmp_path / "j.csv")
    assert list(found) == ["truth"]
    assert "“judge”" not in text


def test_fastchat_s_tie_is_a_tie():
    frame = outputs(12)
    votes = chosen(frame, 9, judge="j").query("system_a < system_b")
    votes["choice"] = ["[[A]]", "[[B]]", "[[C]]"] * 24
    assert judged(voters(frame), votes)[0]["j"]["choices"] == {"a": 24, "b": 24, "tie": 24}


def test_the_bundle_has_uploaded_scores(workspace, owner):
    study, api = study_asking(workspace, question("scale"), rounds=1), Api(owner)
    finish(join(study))
    rows = [f"gpt,i{item},{system},scale,3.0" for item in range(3) for system in SYSTEMS]
    table = "\n".join(["judge,item,system,dimension,score", *rows])
    api("POST studies/trial/judges/tables/", 201, file=("Ada's.csv", table))
    lifecycle.close_study(study)
    number = api("GET studies/trial/results/", 202)["id"]
    work()
    bundle = ZipFile(io.BytesIO(api.client.get(f"/api/analyses/{number}/files/bundle.zip").getvalue()))
    stored = pd.read_csv(bundle.open("judges/uploaded-1-ratings.csv"))
    assert (
        stored[["judge", "item", "system", "dimension", "score"]].to_csv(index=False).split() == table.split()
    )
