"""The error analysis page."""

import re
from html import unescape

import pytest
from django.urls import reverse

from analysis.analyses import analyse_study
from analysis.models import ErrorTag
from annotation import moderation, places
from annotation.models import Kind
from annotation.rating.models import Answer, Rating
from tests.analysis.mixed import taken
from tests.building import finish, join, make_study
from tests.questions.asking import question


@pytest.fixture
def study(workspace):
    study = make_study(workspace, places=2, scale=list("0123456"))
    for _ in range(2):
        finish(join(study))
    Rating.objects.update(score=1)
    return study


def address_of(study):
    return reverse("error-analysis", args=[analyse_study(study, Kind.REAL).pk])


def open_form(researcher, study):
    """Return a function that sends the page's form, with tags typed for its first outputs."""
    address = address_of(study)
    page = researcher.get(address).text
    action = unescape(re.search(r'<form method="post" action="(\?.*?)"', page)[1])
    fields = {name: re.findall(rf'name="{name}" value="(.*?)"', page) for name in ("output", "seen")}

    def send(*typed):
        tags = [*typed, *fields["seen"][len(typed) :]]
        return researcher.post(address + action, fields | {"tags": tags}, follow=True)

    return send


def tags():
    return list(ErrorTag.objects.values_list("tag", flat=True))


def test_scores_and_the_limit_are_in_the_scales_own_numbers(researcher, study):
    Rating.objects.update(score=3)
    low = Rating.objects.first()
    Rating.objects.filter(pk=low.pk).update(score=2)
    page = researcher.get(address_of(study)).text
    assert "1 output got a low score" in page
    assert f"{low.dimension}: 1" in page
    assert 'name="under" value="2"' in page
    assert "1 output got" in researcher.get(address_of(study), {"under": "1.5"}).text
    assert "0 outputs got" in researcher.get(address_of(study), {"under": "1"}).text


def test_a_stale_tab_changes_only_the_tags_that_were_edited_in_it(researcher, study):
    open_form(researcher, study)("a, b")
    one, other = open_form(researcher, study), open_form(researcher, study)
    one("b, c", "d")
    other("a, b, e")
    assert tags() == ["b", "c", "d", "e"]


def test_refused_tags_stay_in_their_field_and_the_others_are_saved(researcher, study):
    page = open_form(researcher, study)("x" * 51, "vague").text
    assert f'value="{"x" * 51}"' in page
    assert "at most 50 characters" in page
    assert tags() == ["vague"]


def test_tags_are_saved_after_an_exclusion_has_replaced_the_analysis(researcher, study):
    send = open_form(researcher, study)
    moderation.exclude(study.raters.first(), "Rushed.")
    replacement = address_of(study)
    assert send("vague").redirect_chain[-1][0].startswith(replacement)
    assert tags() == ["vague"]


def test_tags_are_saved_after_a_withdrawal_has_erased_the_analysis(researcher, study):
    leaving = study.raters.last()
    Rating.objects.filter(submission__rater=leaving).update(score=7)
    send = open_form(researcher, study)
    places.withdraw(leaving)
    assert "The tags are saved." in send("vague").text
    assert tags() == ["vague"]


def test_each_scale_and_slider_has_its_own_low_end(workspace, researcher, api):
    faults = question("scale", name="faults", points=list("01234"), lower_is_better=True)
    asked = (faults, question("slider", min=10, max=20), question("yes_no"))
    study = taken(workspace, *asked, texts={"yak": " "}, items=["i0"], rounds=1, places=1)
    Rating.objects.update(score=3)
    Answer.objects.filter(question="slider").update(value=14)
    Rating.objects.filter(slot__output__version__system__name="zebra").update(score=4)
    Answer.objects.filter(question="slider", slot__output__version__system__name="yak").update(value=10)
    errors = f"GET analyses/{analyse_study(study, Kind.REAL).pk}/errors/"

    def listed(query=""):
        return [each["scores"] for each in api(errors + query)["results"]]

    assert listed() == [{"faults": [2], "slider": [10]}, {"faults": [3], "slider": [14]}]
    assert listed("?question=faults") == [{"faults": [3], "slider": [14]}]
    assert len(listed("?question=faults&under=1")) == len(listed("?question=slider&under=15")) == 3
    assert "different scales" in api(f"{errors}?under=3", 400)["detail"]
    page = researcher.get(address_of(study)).text
    assert page.count("This output is empty.") == 1
    assert "which leaves out “yes_no”" in page
    assert "different scales" in researcher.get(address_of(study), {"under": 3}).text


def test_a_study_without_scores_says_that_low_scores_do_not_apply(workspace, researcher):
    study = taken(workspace, question("best_worst"), places=1)
    assert "has no scale or slider" in researcher.get(address_of(study)).text
