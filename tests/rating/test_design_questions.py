"""The design page's list of questions, and its preview."""

from typing import Literal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from annotation.models import Study
from annotation.rating.forms.schema_fields import fields_of
from d2s_eval.design.parts import Part
from d2s_eval.questions import question_types
from tests.building import SYSTEMS, make_study
from tests.rating.test_designing import DESIGN, fields

PREVIEW = f"{DESIGN}preview/"
OPTIONS = {"options": ["One, or two", "Three"]}
SETTINGS = {
    "scale": {"points": ["1", "2", "3"], "anchors": ["", "Fair", ""]},
    "slider": {"min": -1, "max": 1, "step": 0.25, "anchors": ["Low", "", "High"]},
    "one_of": OPTIONS,
    "several_of": OPTIONS | {"about": "item"},
    "spans": {
        "categories": ['Says "no", twice', "Other"],
        "weights": [{"category": 'Says "no", twice', "weight": 0.1}],
    },
    "preference": {"ties": False, "strengths": ["a bit better", "far better"]},
}
EVERY_TYPE = [
    {"type": name, "name": name, "text": f"{name}?"} | SETTINGS.get(name, {})
    for name, each in question_types().items()
    if each.most_outputs != 1
]
ADDED = {"q9-type": "yes_no", "q9-name": "true", "q9-text": "Is it true?", "q9-about": "output"}


@pytest.fixture
def page(workspace, researcher):
    make_study(workspace, open=False)
    return fields(researcher.get(DESIGN))


def stored():
    return Study.objects.get().design


def names():
    return [each.name for each in stored().asked]


def adding(page, **changes):
    return page | ADDED | {"questions": [*page["questions"], "q9"]} | changes


@pytest.mark.parametrize("design", [{"comment": True}, {"systems_per_round": 1}, {"questions": EVERY_TYPE}])
def test_saving_an_untouched_page_changes_nothing(workspace, researcher, design):
    study = make_study(workspace, open=False, **{"systems_per_round": 2} | design)
    assert researcher.post(DESIGN, fields(researcher.get(DESIGN))).status_code == 302
    assert Study.objects.get().settings == study.settings
    assert Study.objects.get().events.count() == 1


def test_the_shorthand_is_kept_for_as_long_as_it_can_say_what_is_asked(page, researcher):
    researcher.post(DESIGN, page | {"q0-text": "Reads well.", "questions": ["q1", "q0"]})
    assert [each.statement for each in stored().dimensions][1:] == ["Reads well."]
    assert (stored().questions, stored().ranking) == ((), False)

    researcher.post(DESIGN, fields(researcher.get(DESIGN)) | {"q0-points": "Bad\nGood"})
    assert ([len(each.points) for each in stored().questions], stored().dimensions) == ([2, 6], ())


def test_a_question_is_added_where_the_list_has_it(page, researcher):
    researcher.post(DESIGN, page | ADDED | {"questions": ["q9", "q3", "q0"]})
    assert names() == ["true", "Ranking", "readability"]


@pytest.mark.parametrize(
    ("changes", "field", "message"),
    [
        ({"q9-text": ""}, "q9-text", "This cannot be empty."),
        ({"q9-type": "essay"}, "q9-type", "Select a valid choice"),
        ({"q9-type": "one_of", "q9-options": "Only"}, "q9-options", "Give at least 2."),
        ({"q0-anchors": "Just one"}, "q0-anchors", "one for each of the 6 points"),
        (
            {"q9-type": "spans", "q9-categories": "Error", "q9-severities": "Minor"},
            "q9-severities",
            "Line 1 needs 2",
        ),
        (
            {"q9-type": "spans", "q9-categories": "Error", "q9-severities": "A, 1\nB, x"},
            "q9-severities",
            "Line 2: ",
        ),
    ],
)
def test_an_error_stands_beside_its_field(page, researcher, changes, field, message):
    shown = html.fromstring(researcher.post(DESIGN, adding(page, **changes)).text)
    error = shown.get_element_by_id(f"id_{field}_error")
    assert message in error.text_content()
    assert "open" in error.xpath("ancestor::details")[0].attrib
    assert not stored().questions


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"questions": []}, "Add at least one question."),
        ({"q9-name": "Readability"}, "appears twice"),
        (
            {"q9-type": "preference"},
            "needs exactly 2 outputs in a round, and this design shows 3; change “Systems a",
        ),
    ],
)
def test_an_error_of_the_whole_list_is_shown_on_saving_and_in_the_preview(page, researcher, changes, message):
    assert message in researcher.post(DESIGN, adding(page, **changes)).text
    assert message in researcher.post(PREVIEW, adding(page, **changes)).json()["problem"]


def test_two_tabs_keep_each_others_changes_to_different_questions(page, researcher):
    researcher.post(DESIGN, adding(page))
    assert researcher.post(DESIGN, page | {"q1-text": "Says enough."}).status_code == 302
    assert (stored().asked[1].text, names()[-1]) == ("Says enough.", "true")


def test_two_tabs_that_each_add_a_question_keep_both(page, researcher):
    researcher.post(DESIGN, adding(page))
    conflict = researcher.post(DESIGN, adding(page, **{"q9-name": "kind"}))
    assert "Ranking; true”" in conflict.text
    researcher.post(DESIGN, fields(conflict))
    assert names()[-2:] == ["kind", "true"]


@pytest.mark.parametrize("is_removed_first", [True, False])
def test_a_question_that_one_tab_removes_and_another_changes_is_a_conflict(
    page, researcher, is_removed_first
):
    removal, change = page | {"questions": ["q1", "q2", "q3"]}, page | {"q0-text": "Reads well."}
    first, second = (removal, change) if is_removed_first else (change, removal)
    researcher.post(DESIGN, first)
    conflict = researcher.post(DESIGN, second)
    assert "The question “readability”: Since you opened this page" in conflict.text
    assert researcher.post(DESIGN, fields(conflict)).status_code == 302
    assert ("readability" in names()) == is_removed_first


def test_the_preview_draws_an_unsaved_design_and_stores_nothing(page, researcher):
    sent = adding(page, **{"q9-text": "<b>True</b>?", "systems_per_round": "2", "repeatable": ""})
    with CaptureQueriesContext(connection) as queries:
        shown = researcher.post(PREVIEW, sent).json()["page"]
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert ("&lt;b&gt;True&lt;/b&gt;?" in shown, "<b>True" in shown) == (True, False)
    assert [f"Text 0-{number} is here." in shown for number in range(len(SYSTEMS))].count(True) == 2


def test_an_open_studys_round_can_be_previewed_with_every_type(workspace, researcher):
    make_study(workspace, systems_per_round=2, questions=EVERY_TYPE)
    shown = researcher.get(PREVIEW).json()["page"]
    assert all(each["text"] in shown for each in EVERY_TYPE)


def test_a_new_types_settings_get_fields_from_their_schema():
    class Settings(Part):
        type: Literal["stars"] = "stars"
        stars: int = 5
        shape: Literal["star", "heart"] = "star"
        halves: bool = False

    made = {
        name: (field.widget.input_type, field.initial)
        for name, field in fields_of(Settings.model_json_schema()).items()
    }
    assert made == {"stars": ("number", 5), "shape": ("select", "star"), "halves": ("checkbox", False)}
