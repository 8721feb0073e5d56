import io
import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.models import Analysis
from analysis.power import DEFAULTS
from annotation import lifecycle, moderation
from annotation.models import Kind
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Rating
from d2s_eval.jobs.models import Job
from generation.models import SystemVersion
from tests.analysis.reading import analysis_file, download, results
from tests.annotation.visitors import fall_silent, ids_of
from tests.building import SYSTEMS, finish, join, make_rows, make_study, send, work

AWKWARD = ["=1+1", "{=SUM(A1)}", "<script>alert(1)</script>", "😀 שלום مرحبا", '@a,"b"\nc', "-2+3"]
ID_START = "5f8a1b2c3d4e5f6a7b8c9d0"


def participant(number):
    return f"{ID_START}{number}"


@pytest.fixture
def finished(workspace):
    study = make_study(
        workspace, places=6, rounds=4, recruitment="prolific", completion_codes={"complete": "S3CRET"}
    )
    for number in range(6):
        finish(join(study, **ids_of(participant(number))))
    return study


@pytest.mark.usefixtures("no_figures")
def test_results_wait_behind_a_logged_look_while_answers_come_in(workspace, researcher):
    study = make_study(workspace)
    finish(join(study))
    page = results(researcher, study)
    assert "Look now" in page
    assert not any(system in page for system in SYSTEMS)
    assert not Analysis.objects.exists()

    researcher.post(reverse("results", args=[study.name]))
    finish(join(study))  # Before the job has run: it must not leak into the look.
    assert "1 rater gave 18 ratings" in results(researcher, study)
    download(researcher, study, "ratings")
    download(researcher, study, "payment")
    assert [event.by for event in study.events.filter(action="look")] == ["owner@example.org"] * 2

    finish(join(study))
    page = results(researcher, study)
    assert "3 raters gave 54 ratings" in page
    assert "Look now" not in page


@pytest.mark.usefixtures("no_figures")
def test_an_analysis_is_a_job_that_is_cached_until_the_data_changes(finished, researcher):
    assert "Analyse trial" in researcher.get(reverse("results", args=[finished.name])).text
    results(researcher, finished)
    results(researcher, finished)
    assert Job.objects.count() == 1

    moderation.exclude(finished.raters.first(), "Asleep")
    assert "5 raters gave" in results(researcher, finished)
    assert (Job.objects.count(), Analysis.objects.get().result["exclusions"]["raters"]) == (2, ["r001"])


@pytest.mark.usefixtures("no_figures")
def test_the_means_are_those_of_the_export(finished, researcher):
    results(researcher, finished)
    rows = [row for row in download(researcher, finished, "ratings") if row["dimension"] == "consistency"]
    standings = Analysis.objects.get().result["dimensions"]["consistency"]["standings"]
    assert {entry["system"] for entry in standings} == set(SYSTEMS)
    for entry in standings:
        scores = [int(row["score"]) for row in rows if row["system"] == entry["system"]]
        assert entry["raw"] == pytest.approx(sum(scores) / 24)


def test_simulated_raters_are_marked_and_never_mix_with_real_ones(workspace, researcher):
    study = make_study(workspace, places=2)
    assert "Preview with simulated raters" in results(researcher, study)
    researcher.post(reverse("simulate", args=[study.name]))
    work()
    finish(join(study))
    finish(join(study, Kind.PREVIEW))
    lifecycle.close_study(study)

    assert "1 rater gave" in results(researcher, study)
    simulated = results(researcher, study, "?data=simulated")
    assert "2 raters gave" in simulated
    assert "These raters are simulated" in simulated
    assert b"These raters are simulated" in analysis_file(researcher, "report.html")
    assert b"Simulated data" in analysis_file(researcher, "tables.tex")
    assert b"Simulated data" in analysis_file(researcher, "means.svg")
    assert {row["data"] for row in download(researcher, study, "ratings")} == {"real"}
    assert {row["data"] for row in download(researcher, study, "ratings", query="?pilot")} == {"simulated"}


@pytest.mark.usefixtures("no_figures")
def test_a_model_that_is_not_fine_tuned_says_so_wherever_its_name_appears(finished, researcher):
    SystemVersion.objects.filter(system__name="yak").update(fine_tuned=False)
    page = results(researcher, finished).split('id="outcome"')[1]
    assert page.count("yak") == page.count("yak (not fine-tuned)") > 10
    assert {
        row["system_note"] for row in download(researcher, finished, "ratings") if row["system"] == "yak"
    } == {"not fine-tuned"}

    export = researcher.get(reverse("export", args=[finished.name, "ratings", "csv"])).getvalue()
    uploaded = researcher.post(reverse("analyse"), {"file": SimpleUploadedFile("export.csv", export)})
    work()
    assert "yak (not fine-tuned)" in researcher.get(uploaded["Location"]).text


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_users_text_comes_through_exports_as_text(workspace, researcher, suffix):
    rows = [replace(row, key=key) for row, key in zip(make_rows(), AWKWARD, strict=True)]
    rater = join(make_study(workspace, rows=rows, rounds=6, comment=True))
    for comment in AWKWARD:
        send(rater, comment=comment)

    exported = download(researcher, rater.study, "rounds", suffix)
    expected = [f"'{text}" if suffix == "csv" and text[0] in "=@-" else text for text in AWKWARD]
    assert [row["comment"] for row in exported] == expected
    assert {row["item"] for row in exported} == set(expected)


def test_only_the_payment_sheet_has_prolific_ids_and_it_has_partial_finishers(finished, researcher):
    add_places(finished, 1)
    partial = join(finished, **ids_of(participant(6)))
    send(partial)
    fall_silent(partial)

    for table in ("ratings", "rankings", "rounds", "raters"):
        assert ID_START not in str(download(researcher, finished, table))
    sheet = download(researcher, finished, "payment")
    assert [(row["prolific_id"], row["outcome"], row["rounds"]) for row in sheet[-2:]] == [
        (participant(5), "complete", "4"),
        (participant(6), "timed_out", "1"),
    ]
    assert "unfinished" in sheet[-1]["flags"]


@pytest.mark.parametrize(
    ("name", "start"), [("means.svg", b"<?xml"), ("means.pdf", b"%PDF"), ("means.png", b"\x89PNG")]
)
def test_a_figure_downloads_in_each_format(finished, researcher, name, start):
    results(researcher, finished)
    assert analysis_file(researcher, name).startswith(start)


@pytest.mark.usefixtures("no_figures")
def test_the_bundle_names_nobody(finished, researcher):
    moderation.exclude(finished.raters.first(), f"{participant(0).upper()} wrote to say that they guessed")
    results(researcher, finished)
    bundle = ZipFile(io.BytesIO(analysis_file(researcher, "bundle.zip")))

    everything = b"".join(map(bundle.read, bundle.namelist())).decode().lower()
    for secret in (
        participant(0),
        participant(3),
        "s3cret",
        "owner@example.org",
        finished.raters.last().code,
    ):
        assert secret not in everything
    assert "r001,[a rater] wrote to say" in bundle.read("exclusions.csv").decode()
    assert "- In the analysis: 5, with 180 ratings" in bundle.read("datasheet.md").decode()


@pytest.mark.usefixtures("no_figures")
def test_error_analysis_lists_the_outputs_scored_under_three_and_takes_tags(finished, researcher):
    Rating.objects.update(score=3)
    low = Rating.objects.first()
    Rating.objects.filter(pk=low.pk).update(score=2)
    results(researcher, finished)
    url = reverse("error-analysis", args=[Analysis.objects.get().pk])

    page = researcher.post(
        url, {"output": low.slot.output_id, "tags": "Off  topic, made up,"}, follow=True
    ).text
    assert "1 output got a low score" in page
    assert low.slot.output.text in page
    assert low.slot.output.item.reference in page
    assert 'value="made up, off topic"' in page


@pytest.mark.usefixtures("no_figures")
def test_an_uploaded_table_is_analysed_by_a_job_and_a_bad_one_is_not_stored(researcher, shared):
    bad = SimpleUploadedFile("bad.csv", b"rater,item,system,score\nr,1,a,4\nr,1,b,four?\n")
    assert "bad.csv, row 3" in researcher.post(reverse("analyse"), {"file": bad}).text
    assert not Analysis.objects.exists()

    with (shared / "statistics" / "synth_d2s_paper_matched.csv").open("rb") as file:
        page = researcher.post(reverse("analyse"), {"file": file})["Location"]
    work()
    assert "F(1.77, 39.04) = 6.80" in researcher.get(page).text


def test_the_command_prints_the_papers_figures_and_rs_json(installation, shared):
    file = shared / "statistics" / "synth_d2s_paper_matched.csv"
    printed = installation.run("analyze", file, "--report", "report.html").stdout
    assert "F(1.77, 39.04) = 6.80" in printed
    assert "t(66) = 3.171, p = .012" in printed
    report = (installation.folder / "report.html").read_text()
    assert report.count('src="') == report.count('src="data:') > 0
    assert "href=" not in report

    ours = json.loads(installation.run("analyze", file, "--json").stdout)["dimensions"]
    for name, theirs in json.loads(file.with_suffix(".expected.json").read_text())["dimensions"].items():
        assert ours[name]["anova"]["F"] == pytest.approx(theirs["anova"]["F"], abs=1e-6)


@pytest.mark.usefixtures("no_figures")
def test_the_planner_gives_one_answer_as_a_page_a_command_and_from_a_pilot(
    finished, researcher, installation
):
    needed = json.loads(installation.run("power", "--difference", 0.4, "--json").stdout)["needed"]
    page = researcher.get(
        reverse("power"), {k: v for k, v in DEFAULTS.items() if v} | {"difference": 0.4}
    ).text
    assert f"You need {needed['raters']} raters and {needed['items']} items" in page
    assert (
        "must be above zero"
        in researcher.get(reverse("power"), {k: v for k, v in DEFAULTS.items() if v} | {"difference": 0}).text
    )

    results(researcher, finished)
    pilot = Analysis.objects.get()
    residual = pilot.result["dimensions"]["readability"]["lmm_interactions"]["variances"]["Residual"]
    assert f">{residual:.3f}<" in researcher.get(reverse("power-from", args=[pilot.pk])).text


@pytest.mark.parametrize("table", ["rounds", "raters"])
def test_our_other_exports_are_not_taken_for_ratings(finished, researcher, table):
    export = researcher.get(reverse("export", args=[finished.name, table, "csv"])).getvalue()
    assert (
        "errorlist" in researcher.post(reverse("analyse"), {"file": SimpleUploadedFile("e.csv", export)}).text
    )
