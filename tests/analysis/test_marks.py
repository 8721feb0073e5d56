"""The page and the API of marked errors."""

import json
import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation import moderation
from annotation.rating.rounds import round_at
from tests.analysis.mixed import taken
from tests.building import finish, join, make_study
from tests.questions.asking import post, question

TEXT = "😀 <b>Red</b> cats\r\nfly."
SPANS = question("spans", categories=["Wrong", "Clumsy"])
MARKS = ([[5, 17, 1, 2], [None, None, 2, 1]], [[5, 17, 1, 2], [13, 22, 2, 1]], [[13, 17, 1, 1]], [])


def mark(study, marks):
    """Let a rater make these marks in the yak's text, and none in the others."""
    rater, fields = join(study), {}
    for prompt in round_at(rater, 1).blind.prompts:
        is_marked = marks and prompt.outputs[0].text == TEXT
        fields |= {prompt.name: json.dumps(marks)} if is_marked else {prompt.field("none"): "on"}
    assert post(rater, fields).status_code == 302
    return rater


@pytest.fixture
def study(workspace):
    study = taken(workspace, SPANS, texts={"yak": TEXT}, items=["i0"], rounds=1, finished=0)
    for marks in MARKS:
        mark(study, marks)
    return study


def page_of(researcher, study, **query):
    return researcher.get(reverse("marked-errors", args=[study.name]), query).text


def shaded(page):
    found = re.findall(r'<mark class="by-(\d)"\s+title="Marked by (\d of \d)">(.*?)</mark>', page, re.DOTALL)
    return [(unescape(text), raters, int(shade)) for shade, raters, text in found]


def test_the_page_shades_each_stretch_by_the_raters_who_marked_it(researcher, study):
    page = page_of(researcher, study)
    assert shaded(page) == [("Red</b> ", "2 of 4", 1), ("cats", "3 of 4", 2), ("\r\nfly", "1 of 4", 1)]
    texts = re.findall(r'<p class="text marked" dir="auto">(.*?)</p>', page, re.DOTALL)
    assert unescape(re.sub(r"<sup.*?</sup>|<.*?>", "", texts[1], flags=re.DOTALL)) == TEXT
    assert "Wrong, Major (5), by r001, r002" in page
    assert "Something is missing" in page
    assert "r004 found no errors" in page

    moderation.exclude(study.raters.get(number=4), "Rushed.")
    assert ("cats", "3 of 3", 3) in shaded(page_of(researcher, study))


def test_the_filters_narrow_the_outputs_and_the_marks(researcher, api, study):
    assert "3 outputs" in page_of(researcher, study)
    assert not shaded(page_of(researcher, study, system="zebra"))
    assert shaded(page_of(researcher, study, category="Clumsy")) == [("cats\r\nfly", "1 of 4", 1)]
    assert "Select a valid choice" in page_of(researcher, study, category="Other")

    (found,) = api("GET studies/trial/spans/?category=Clumsy")["results"]
    assert (found["output"]["text"], len(found["raters"])) == (TEXT, 4)
    assert [(each["start"], each["end"], each["text"], each["raters"]) for each in found["marks"]] == [
        (13, 22, "cats\r\nfly", ["r002"]),
        (None, None, "", ["r001"]),
    ]
    assert "not among the systems" in api("GET studies/trial/spans/?system=emu", 400)["detail"]


def test_seeing_the_marks_is_a_look_and_shows_no_later_answers(workspace, researcher, api):
    study = taken(workspace, SPANS, texts={"yak": TEXT}, items=["i0"], rounds=1, places=3, finished=0)
    mark(study, MARKS[0])
    assert "Answers are still coming in" in page_of(researcher, study)
    api("GET studies/trial/spans/", 409)
    api("POST studies/trial/results/", 202)
    mark(study, MARKS[1])
    assert shaded(page_of(researcher, study)) == [("Red</b> cats", "1 of 1", 3)]

    mark(study, [])
    assert "of 3" in page_of(researcher, study)
    assert [each.text for each in study.events.exclude(look=None).order_by("pk")] == [
        "Looked at the results early, after 1 round.",
        "Looked at the results, after 3 rounds.",
    ]


def test_the_outputs_are_paged_and_more_of_them_take_no_more_queries(workspace, researcher, monkeypatch):
    study, counts = taken(workspace, SPANS), []
    page_of(researcher, study)
    for size in (2, 10):
        monkeypatch.setattr("analysis.views.marks.OUTPUTS_A_PAGE", size)
        with CaptureQueriesContext(connection) as queries:
            assert page_of(researcher, study).count('class="marked-output"') == size
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert page_of(researcher, study, page=2).count('class="marked-output"') == 2


def test_a_study_without_spans_says_so_and_logs_no_look(workspace, researcher, api):
    study = make_study(workspace, places=1)
    finish(join(study))
    assert "does not ask raters to mark errors" in page_of(researcher, study)
    assert "does not ask raters to mark errors" in api("GET studies/trial/spans/", 400)["detail"]
    assert not study.events.exclude(look=None).exists()
