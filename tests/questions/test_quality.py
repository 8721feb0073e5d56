import pytest

from annotation.rating.monitoring import flags, with_quality
from d2s_eval.design import quality
from d2s_eval.questions.base import Answered, Shown
from d2s_eval.questions.prompts import prompts_of
from tests.building import SYSTEMS, join, make_rows
from tests.questions.asking import design_asking, post, question, study_asking

SIX = [question("scale", name=name, points=list("123456")) for name in ("first", "second")]
SCORES = {"model-1-1": 6, "model-1-2": 4, "model-2-1": 4, "model-2-2": 5, "model-3-1": 3, "model-3-2": 3}


def answered(questions, fields, outputs=3):
    asked = design_asking(*questions, systems=SYSTEMS[:outputs]).asked
    prompts = prompts_of(asked, [Shown(position + 1) for position in range(outputs)])
    entered = {name: str(value) for name, value in fields.items()}
    return [Answered(each, each.question.read(each, entered)) for each in prompts]


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("ranking", {"round-3": "1,2,3", "round-3.confirmed": "on"}, False),
        ("ranking", {"round-3": "2,1,3", "round-3.confirmed": "on"}, False),
        ("ranking", {"round-3": "1,3,2", "round-3.confirmed": "on"}, True),
        ("best_worst", {"round-3.best": 2, "round-3.worst": 3}, False),
        ("best_worst", {"round-3.best": 1, "round-3.worst": 2}, True),
        ("text", {}, False),
    ],
)
def test_only_a_clear_reversal_contradicts_the_ratings(kind, fields, expected):
    assert quality.contradicts(answered([*SIX, question(kind)], SCORES | fields)) is expected


@pytest.mark.parametrize(
    ("settings", "second", "choice", "expected"),
    [
        ({}, 80, "a", True),
        ({}, 55, "a", False),
        ({}, 80, "tie", False),
        ({"lower_is_better": True}, 80, "a", False),
    ],
)
def test_a_preference_can_contradict_a_slider(settings, second, choice, expected):
    fields = {"model-1-1": 50, "model-2-1": second, "round-2": choice}
    assert (
        quality.contradicts(answered([question("slider", **settings), question("preference")], fields, 2))
        is expected
    )


def test_preferences_on_several_criteria_contradict_nothing():
    questions = [question("slider"), question("preference"), question("preference", name="shorter")]
    fields = {"model-1-1": 10, "model-2-1": 90, "round-2": "a", "round-3": "a"}
    assert not quality.contradicts(answered(questions, fields, 2))


def test_equal_ratings_are_a_straight_line_and_equal_yeses_are_not():
    same = dict.fromkeys(SCORES, 1)
    assert quality.is_straight_line(answered(SIX, same))
    assert not quality.is_straight_line(answered(SIX, SCORES))
    assert not quality.is_straight_line(answered([question("yes_no", name=name) for name in "ab"], same))


def test_speeding_counts_the_questions_that_were_answered():
    answers = answered([question("preference"), question("text")], {"round-1": "a"}, 2)
    assert (quality.is_speeding(answers, 2.9), quality.is_speeding(answers, 3)) == (True, False)


@pytest.mark.parametrize(("choices", "expected"), [("aaaaaaaa", True), ("aaaabaaa", False)])
def test_always_choosing_one_side_is_a_straight_line(workspace, choices, expected):
    study = study_asking(
        workspace, question("preference"), rows=make_rows(8, SYSTEMS[:2]), rounds=8, places=1
    )
    rater = join(study)
    for choice in choices:
        post(rater, {"round-1": choice})
    assert ("straight-lining" in flags(with_quality(study.raters.all()).get())) is expected
