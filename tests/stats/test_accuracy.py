import re

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.report import build_report


def quiz(is_accuracy):
    answers = simulate(1, raters=6, papers=4, means=(2.5, 0, -2.5))
    question = {"range": (0, 100), "is_accuracy": is_accuracy}
    return analyze(answers.assign(score=100 * (answers.score > 3)), questions={"quality": question})


def test_percentages_and_their_intervals_stay_from_0_to_100():
    plain, cut = (quiz(each)["dimensions"]["quality"] for each in (False, True))
    assert plain["standings"][0]["ci_high"] > 100 > 0 > plain["standings"][2]["ci_low"]
    assert (cut["standings"][0]["ci_high"], cut["standings"][2]["ci_low"]) == (100, 0)
    assert cut["standings"][1] == plain["standings"][1]
    assert all(0 <= row["morey_ci_low"] <= row["morey_ci_high"] <= 100 for row in cut["means"])
    assert max(verdict["general"]["ci_high"] for verdict in cut["verdicts"]) == 100


def test_a_quiz_is_not_reported_as_ratings():
    blocks = [block for section in build_report(quiz(True)).sections for block in section.blocks]
    text = " ".join(repr(block) for block in blocks if type(block).__name__ != "Quote")
    assert "144 quiz scores" in text
    assert not re.findall(r"(?i).{20}\bratings?\b", text)
