"""An analysis that an earlier release stored opens, and is computed again with nothing lost."""

import json

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from analysis import analyses
from analysis.models import Analysis
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job
from tests.analysis.reading import analysis_file, results
from tests.api.client import RATINGS
from tests.building import finish, join, make_study, work

pytestmark = pytest.mark.usefixtures("no_figures")


def make_outdated():
    """Store the only analysis as release 0.1.0 did, and return its JSON."""
    work()
    result = Analysis.objects.get().result
    for dimension in result["dimensions"].values():
        del dimension["standings"]
    stored = json.dumps(result | {"format": 1})
    Analysis.objects.update(result_json=stored, made_by="", fingerprint="0.1.0")
    return stored.encode()


def test_an_upload_is_computed_again_and_its_first_result_is_kept(workspace, researcher, api):
    analysis = analyses.analyse_upload(workspace, "ratings.csv", RATINGS.encode(), {})
    stored, page = make_outdated(), analysis.get_absolute_url()

    assert researcher.get(reverse("analysis-file", args=[analysis.pk, "report.html"])).url == page
    assert "It is being computed again" in researcher.get(page).text
    assert api(f"GET analyses/{analysis.pk}/", 202)["result"] is None
    assert researcher.get(reverse("power-from", args=[analysis.pk])).status_code == 200
    assert Job.objects.filter(status=Job.Status.QUEUED).count() == 1
    work()

    assert "The earlier JSON" in researcher.get(page).text
    (dimension,) = api(f"GET analyses/{analysis.pk}/")["result"]["dimensions"].values()
    assert len(dimension["standings"]) == 2
    assert analysis_file(researcher, "earlier-results.json") == stored
    assert b"standings" in analysis_file(researcher, "results.json")


def test_an_early_look_is_computed_again_from_the_answers_that_it_saw_and_is_no_new_look(
    workspace, researcher, api
):
    study = make_study(workspace)
    finish(join(study))
    looked = api("POST studies/trial/results/", 202)
    stored = make_outdated()
    finish(join(study))

    assert "The earlier JSON" in results(researcher, study)
    again = api("GET studies/trial/results/")
    assert (again["id"], again["result"]["n_raters"], again["early_looks"]) == (looked["id"], 1, 1)
    assert analysis_file(researcher, "earlier-results.json") == stored


def test_a_finished_studys_analysis_keeps_its_address(workspace, researcher, api):
    study = make_study(workspace, places=1)
    finish(join(study))
    first = api("GET studies/trial/results/", 202)
    make_outdated()
    results(researcher, study)
    assert api("GET studies/trial/results/")["id"] == first["id"]
    assert study.events.filter(action="results").count() == 1


def test_an_upload_that_is_now_refused_says_why_and_keeps_its_result(workspace, researcher):
    analysis = analyses.analyse_upload(workspace, "ratings.csv", RATINGS.encode(), {})
    stored = make_outdated()
    analysis.file.save("ratings", ContentFile(f"{RATINGS}r9,i1,a,99\n".encode()), save=False)
    Analysis.objects.update(file=analysis.file.name)
    researcher.get(analysis.get_absolute_url())
    runner.run(Analysis.objects.get().job_id, "test")

    page = researcher.get(analysis.get_absolute_url()).text
    assert "could not compute it again" in page
    assert "the field “Codes for no answer”" in page
    assert analysis_file(researcher, "earlier-results.json") == stored
    assert not Job.objects.filter(status=Job.Status.QUEUED).exists()
