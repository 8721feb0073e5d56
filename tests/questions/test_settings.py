import re
from pathlib import Path

import pytest

from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import from_settings, from_toml, revised
from tests.building import SYSTEMS
from tests.questions.asking import design_asking, question

DEFAULT = {"corpus": "trial", "systems": SYSTEMS}


@pytest.mark.parametrize(
    ("asked", "settings", "message"),
    [
        (
            question("preference"),
            {},
            "“preference” needs exactly 2 outputs in a round, and this design shows 3",
        ),
        (question("ranking"), {"systems_per_round": 1}, "needs at least 2 outputs in a round"),
        (question("best_worst"), {"systems": ["yak"]}, "needs at least 2 outputs in a round"),
        (question("stars"), {}, "questions 1: give a `type`, which is one of best_worst, "),
        ("Is it good?", {}, "questions 1: give a `type`"),
        (
            question("scale", anchors=["Unusable"]),
            {},
            "questions 1 anchors: give one for each of the 4 points",
        ),
        (question("scale", about="item"), {}, "questions 1 about: "),
        (question("slider", min=100), {}, "questions 1 max: the range must end above"),
        (question("slider", max=float("nan")), {}, "questions 1 max: "),
        (question("slider", step=3), {}, "questions 1 step: this must divide the range"),
        (question("slider", anchors=["Bad"]), {}, "questions 1 anchors: give at least 2"),
        (question("one_of", options=["A", "A"]), {}, "questions 1 options: “A” appears twice"),
        (
            question("spans", weights=[{"category": "Style", "weight": 1}]),
            {},
            "“Style” is not one of the categories",
        ),
        (question("text", points=["1", "2"]), {}, "questions 1 points: there is no such setting"),
        (question("text"), {"ranking": True}, "ranking: this cannot be used beside `questions`"),
        (question("text"), {"scale": ["No", "Yes"]}, "scale: this cannot be used beside `questions`"),
    ],
)
def test_a_bad_question_is_refused_by_its_setting(asked, settings, message):
    with pytest.raises(DesignError) as refusal:
        design_asking(asked, **settings)
    assert message in str(refusal.value)


def test_two_questions_cannot_share_a_name():
    with pytest.raises(DesignError, match="“tone” appears twice"):
        design_asking(question("text", name="Tone"), question("yes_no", name="tone"))


def test_a_design_must_ask_something():
    with pytest.raises(DesignError, match="dimensions: give at least 1"):
        from_settings(DEFAULT | {"dimensions": [], "questions": []})


@pytest.mark.parametrize(
    ("settings", "after_scales"),
    [
        ({}, ["ranking"]),
        ({"comment": True}, ["ranking", "text"]),
        ({"ranking": False}, []),
        ({"systems_per_round": 1}, []),
    ],
)
def test_the_shorthand_stands_for_questions(settings, after_scales):
    assert [each.type for each in from_settings(DEFAULT | settings).asked] == ["scale"] * 3 + after_scales


def test_one_way_of_asking_replaces_the_other():
    listed = revised(from_settings(DEFAULT), {"questions": [question("slider")]})
    assert [each.name for each in revised(listed, {"rounds": 3}).asked] == ["slider"]
    short = revised(
        listed, {"dimensions": [{"name": "tone", "statement": "It is kind."}], "scale": ["No", "Yes"]}
    )
    assert [each.name for each in short.asked] == ["tone"]


def test_the_manual_s_examples_are_valid():
    manual = (Path(__file__).parents[2] / "docs/questions.md").read_text()
    examples = "\n".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL))
    assert len(from_toml("questions.md", examples.encode()).asked) == examples.count("[[questions]]") > 5
