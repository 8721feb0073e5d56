"""The answers to an earlier design are marked, stay reachable, and never mix with a later design's."""

import pytest
from django.urls import reverse

from annotation import lifecycle
from annotation.models import Kind
from d2s_eval.design.files import revised
from d2s_eval.errors import Refusal
from tests.analysis.reading import bundle, command, csv_rows, download, results
from tests.building import finish, join, make_study, work

pytestmark = pytest.mark.usefixtures("no_figures")
EARLIER = "These raters took an earlier design of the study (design 1)."


def raters(rows):
    return {row["rater"] for row in rows}


def pilot(study, api, kind=Kind.PILOT):
    api(f"POST studies/{study}/pilot/")
    finish(join(study, kind))
    study.refresh_from_db()


@pytest.fixture
def redesigned(workspace, api):
    """A person and a bot took design 1, which has since got another scale."""
    study = make_study(workspace, open=False)
    pilot(study, api)
    finish(join(study, Kind.SIMULATED))
    lifecycle.redesign(study, revised(study.design, {"scale": ["No", "Perhaps", "Yes"]}))
    return study


def test_an_earlier_designs_answers_are_marked_wherever_they_are_read(redesigned, researcher, api, capsys):
    for page in ("study", "exports", "results"):
        assert EARLIER in researcher.get(reverse(page, args=["trial"]), {"data": "pilot"}).text
    assert EARLIER in bundle(researcher, redesigned, "?data=pilot")["datasheet.md"]
    assert EARLIER in api("GET studies/trial/results/?data=pilot")["warning"]
    assert EARLIER in command(capsys, "export", "trial", "--pilot").err
    for response in (
        researcher.get(reverse("export", args=["trial", "ratings", "csv"]), {"data": "pilot"}),
        api.client.get("/api/studies/trial/export/?pilot=true"),
    ):
        assert "trial-pilot-earlier-design-1-ratings.csv" in response["Content-Disposition"]


@pytest.mark.parametrize("table", ["ratings", "rankings", "rounds", "raters"])
def test_an_export_holds_one_kind_of_raters_and_one_design(redesigned, researcher, api, capsys, table):
    pilot(redesigned, api)
    for query, options, rater in [
        ("pilot=true", ["--pilot"], "pilot002"),
        ("data=pilot", ["--data", "pilot"], "pilot002"),
        ("data=pilot&design=1", ["--data", "pilot", "--design", 1], "pilot001"),
        ("data=simulated", ["--data", "simulated"], "simulated001"),
    ]:
        printed = command(capsys, "export", "trial", "--table", table, *options)
        assert raters(csv_rows(printed.out.encode())) == {rater}
        assert printed.err.count("Left out:") == 2
        assert raters(download(researcher, redesigned, table, query=f"?{query}")) == {rater}
        assert raters(csv_rows(api(f"GET studies/trial/export/?table={table}&{query}"))) == {rater}


def test_each_design_has_its_own_analysis_even_after_the_study_opens(redesigned, researcher, api):
    pilot(redesigned, api)
    lifecycle.open_study(redesigned)
    trials = api("GET studies/trial/trials/")["results"]
    assert [(each["data"], each["design"], each["is_earlier"]) for each in trials] == [
        ("pilot", 2, False),
        ("pilot", 1, True),
        ("simulated", 1, True),
    ]
    for design, points in [(1, 6), (2, 3)]:
        page = results(researcher, redesigned, f"?data=pilot&design={design}")
        assert (EARLIER in page) == (design == 1)
        result = api(f"GET studies/trial/results/?data=pilot&design={design}")["result"]
        assert (result["n_raters"], len(result["dimensions"]["readability"]["points"])) == (1, points)


def test_bots_can_take_the_present_design_after_an_earlier_one(redesigned, researcher):
    assert "Simulate the present design" in results(researcher, redesigned, "?data=simulated")
    researcher.post(reverse("simulate", args=["trial"]))
    work()
    rows = download(researcher, redesigned, "raters", query="?data=simulated")
    assert raters(rows) == {"simulated002", "simulated003", "simulated004"}


def test_a_design_that_nobody_took_is_refused_with_those_that_were_taken(redesigned, researcher, capsys):
    with pytest.raises(Refusal, match=r"No pilot raters took design 7 of trial\. The designs .* are: 1\."):
        command(capsys, "export", "trial", "--data", "pilot", "--design", 7)
    assert (
        researcher.get(reverse("results", args=["trial"]), {"data": "pilot", "design": 7}).status_code == 404
    )
