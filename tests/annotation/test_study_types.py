"""The shared code serves every type of study, and knows none of them."""

import ast
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.conf import settings
from django.urls import reverse

from annotation import lifecycle, moderation, survey
from annotation.models import Place, Rater
from annotation.study_types import study_types
from tests.annotation.poll.study_type import Poll
from tests.annotation.visitors import come_back, page_of, withdraw
from tests.api.client import Api
from tests.building import join, make_study
from tests.installation import ROOT
from tests.labelling.projects import label, make_project

TYPES = [ROOT.joinpath(*package.split(".")) for package in settings.STUDY_TYPES]


@pytest.fixture
def poll(workspace, settings):
    settings.STUDY_TYPES = [*settings.STUDY_TYPES, "tests.annotation.poll"]
    study_types.cache_clear()
    question = {"text": "Tea?", "options": ["Yes", "No"]}
    yield lifecycle.create_study(
        workspace, "tea", Poll(corpus="-", title="A poll", consent="Hello.", question=question)
    )
    study_types.cache_clear()


def test_a_new_type_gets_the_shared_pages_and_endpoints_for_one_line(poll, client, researcher, owner):
    lifecycle.redesign(poll, poll.design.model_copy(update={"title": "Drinks"}))
    assert "One question" in client.get(lifecycle.prepare_preview(poll).get_absolute_url()).text
    lifecycle.open_study(poll)
    assert "Link for voters" in researcher.get(poll.get_absolute_url()).text

    voter = join(poll)
    assert all(text in page_of(voter) for text in ("Drinks", "Tea?"))
    moderation.release(voter)
    assert come_back(voter).status == "active"
    client.post(voter.get_absolute_url(), {"step": survey.step_key(voter), "question-1": "Yes"})
    assert Api(owner)(f"GET studies/tea/raters/{voter.pk}/")["status"] == "complete"
    assert "(1 vote)" in researcher.get(reverse("withdraw-rater", args=["tea", voter.pk])).text
    withdraw(voter)
    assert (voter.status, voter.answers) == ("withdrawn", {})

    assert Api(owner)("POST studies/tea/close/")["status"] == "closed"
    assert [researcher.get(f"/{each}/tea/").status_code for each in ("studies", "labelling")] == [404, 404]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)


def test_no_type_is_imported_by_the_shared_code_or_by_another_type():
    strays = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in (ROOT / "annotation").rglob("*.py")
        for name in imported(path)
        for package, folder in zip(settings.STUDY_TYPES, TYPES, strict=True)
        if f"{name}.".startswith(f"{package}.")
        and folder not in path.parents
        and "commands" not in path.parts
    ]
    assert strays == []


def test_no_template_asks_which_type_a_study_has():
    asking = re.compile(r"study\.(task|type\.name)\b")
    assert [
        path.name for path in (ROOT / "templates").rglob("*.html") if asking.search(path.read_text())
    ] == []


def test_annotators_hold_no_places_and_lose_those_of_an_earlier_release(workspace):
    rater, annotator = join(make_study(workspace, places=2)), join(make_project(workspace, papers=["demo-1"]))
    assert (annotator.place, Place.objects.count()) == (None, 2)

    migration = import_module("annotation.migrations.0006_annotators_without_places")
    migration.restore_places(apps, None)
    assert (Rater.objects.filter(place=None).count(), Place.objects.count()) == (0, 3)
    migration.delete_places(apps, None)
    assert dict(Rater.objects.values_list("pk", "place")) == {rater.pk: rater.place_id, annotator.pk: None}
    assert Place.objects.count() == 2
    assert label(annotator).status_code == 302
    assert annotator.assignments.exclude(label="").exists()
