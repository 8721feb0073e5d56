"""A look at real results is early if more answers were expected, or if more followed it."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from analysis.looks import early_looks
from annotation import lifecycle
from annotation.models import Kind
from tests.analysis.reading import bundle, command, download, results
from tests.building import finish, join, make_study, work

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def closed(workspace):
    study = make_study(workspace, places=2)
    finish(join(study))
    lifecycle.close_study(study)
    return study


@pytest.fixture(params=["page", "API", "page's export", "API's export", "command's export"])
def look(request, researcher, api, capsys):
    return {
        "page": lambda study: researcher.get(reverse("results", args=[study.name])),
        "API": lambda study: api(f"GET studies/{study}/results/", 202),
        "page's export": lambda study: download(researcher, study, "ratings"),
        "API's export": lambda study: api(f"GET studies/{study}/export/?table=rankings"),
        "command's export": lambda study: command(capsys, "export", study),
    }[request.param]


def test_a_look_at_a_closed_study_is_early_once_more_answers_follow(closed, look):
    look(closed)
    look(closed)  # The same answers, seen again, are one look.
    lifecycle.open_study(closed)
    assert early_looks(closed).count() == 0
    finish(join(closed))
    assert early_looks(closed).count() == 1


def test_the_page_the_api_and_the_datasheet_count_a_look_that_added_places_followed(
    workspace, researcher, api
):
    study = make_study(workspace, places=1)
    finish(join(study))
    assert "early look" not in results(researcher, study)
    download(researcher, study, "ratings")
    api("POST studies/trial/places/", count=1)
    finish(join(study))

    datasheet = bundle(researcher, study)["datasheet.md"]
    assert "still coming in: 2." in datasheet
    assert "Looked at the results, after 2 rounds. More answers followed.\n" in datasheet
    assert "Looked at the results, after 4 rounds.\n" in datasheet
    assert "This study had 2 early looks" in results(researcher, study)
    assert api("GET studies/trial/results/")["early_looks"] == 2


def test_a_look_while_answers_are_expected_stays_early_though_none_follow(workspace, researcher, api):
    study = make_study(workspace, places=2)
    finish(join(study))
    api("GET studies/trial/results/", 409)
    api("POST studies/trial/results/", 202)
    lifecycle.close_study(study)
    work()
    assert api("GET studies/trial/results/")["early_looks"] == 1


def test_trials_and_tables_without_systems_are_no_looks(closed, researcher):
    for table in ("rounds", "raters", "payment", "altered"):
        download(researcher, closed, table)
    lifecycle.open_study(closed)
    finish(join(closed, Kind.PILOT))
    download(researcher, closed, "ratings", query="?data=pilot")
    finish(join(closed))
    assert early_looks(closed).count() == 0


def test_a_trials_answers_do_not_make_a_look_early(closed, researcher):
    download(researcher, closed, "ratings")
    lifecycle.open_study(closed)
    finish(join(closed, Kind.PILOT))
    assert early_looks(closed).count() == 0


def test_the_migration_finds_the_early_looks_in_an_earlier_releases_log(closed):
    closed.log("results", "Saw the results of 2 rounds.")
    lifecycle.open_study(closed)
    finish(join(closed))
    closed.log("results", "Saw the results of 4 rounds.")
    import_module("analysis.migrations.0003_earlier_looks").date_looks(apps, None)
    assert [event.text for event in early_looks(closed)] == ["Saw the results of 2 rounds."]
