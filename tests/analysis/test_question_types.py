"""Results, exports and the bundle of studies that ask any types of question."""

import io
from zipfile import ZipFile

import pytest
from django.urls import reverse

import d2s_eval
from analysis.models import Analysis
from annotation import lifecycle, moderation
from annotation.models import Kind
from annotation.rating.models import Answer
from generation.models import SystemVersion
from tests.analysis.mixed import every_question, taken
from tests.analysis.reading import analysis_file, bundle, command, csv_rows, download, results
from tests.building import SYSTEMS, finish, join, make_study, work
from tests.questions.asking import question, study_asking

ANALYSED = ("ratings", "choices", "picks", "rankings", "options", "spans")


def test_simulated_raters_answer_every_type_and_the_report_and_bundle_come_out(workspace, researcher):
    questions = every_question(2)
    study = study_asking(workspace, *questions, systems_per_round=2, places=4, rounds=3)
    researcher.post(reverse("simulate", args=[study.name]))
    work()
    files = bundle(researcher, study, "?data=simulated")

    analysed = [each["name"] for each in questions if each["type"] != "text"]
    analysis = Analysis.objects.get(kind=Kind.SIMULATED)
    assert list(analysis.result["dimensions"]) == analysed
    page, latex = (
        results(researcher, study, "?data=simulated"),
        analysis_file(researcher, "tables.tex").decode(),
    )
    for name in analysed:
        assert f"<h2>{name}</h2>".lower() in page.lower()
        assert name.replace("_", r"\_") in latex.lower()
    assert analysis.figures
    assert "Free text is not analysed: the answers to “text”" in page

    assert {name for name in files if name.endswith(".csv")} == {
        f"{n}.csv" for n in (*ANALYSED, "exclusions")
    }
    assert "A simulated rater wrote this" not in "".join(files.values())
    for each in questions:
        assert f"“{each['text']}”" in files["datasheet.md"]
    for line in (
        "- Points: “Poor”; “Fair”; “Good”; “Perfect”",
        "- From: -5\n- To: 5\n- Step: 0.5\n- Anchors: “Awful”; “Splendid”",
        "- Severities: name “Minor”, weight 1; name “Major”, weight 5",
        "- Allow ties: yes",
    ):
        assert line in files["datasheet.md"]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    ("systems", "shown", "suffix"), [(3, 2, "csv"), (3, 3, "xlsx"), (3, 1, "jsonl"), (1, 1, "csv")]
)
def test_each_export_gives_the_studys_own_result(workspace, researcher, tmp_path, systems, shown, suffix):
    questions = [
        *every_question(shown),
        question("scale", name="faults", points=["0", "1", "2"], lower_is_better=True),
        question("yes_no", name="harmful", lower_is_better=True),
        question("one_of", name="about the item", about="item", options=["-", "+ or =", "NA"]),
    ]
    study = taken(workspace, *questions, systems=SYSTEMS[:systems], systems_per_round=shown, places=6)
    moderation.exclude(study.raters.first(), "Rushed.")
    results(researcher, study)
    own = Analysis.objects.get().result

    page, again = researcher.get(reverse("exports", args=[study.name])).text, {}
    for table in ANALYSED:
        address = reverse("export", args=[study.name, table, suffix])
        response = researcher.get(address)
        assert (address in page) == (response.status_code == 200)
        if address in page:
            (file := tmp_path / f"{table}.{suffix}").write_bytes(response.getvalue())
            again |= d2s_eval.analyze(file).json["dimensions"]
    assert again.keys() == own["dimensions"].keys()
    for name, each in own["dimensions"].items():
        assert again[name]["standings"] == list(map(pytest.approx, each["standings"])), name
        assert [row["outcome"] for row in again[name]["verdicts"]] == [
            row["outcome"] for row in each["verdicts"]
        ]
        assert again[name]["n_ratings"] == each["n_ratings"]
    assert "datasheet.md" in bundle(researcher, study)


def test_a_design_in_shorthand_keeps_its_columns(workspace, researcher):
    study = make_study(workspace)
    finish(join(study))
    about = "position round writer version system_note excluded outcome data"
    assert (
        " ".join(download(researcher, study, "ratings")[0])
        == f"rater paper item system dimension score {about}"
    )
    assert " ".join(download(researcher, study, "rankings")[0]) == f"rater paper item system rank {about}"


def test_the_default_table_is_the_first_questions_and_an_unfilled_one_is_refused(workspace, api, capsys):
    taken(workspace, question("preference"), question("text"), systems_per_round=2, places=2, finished=1)
    SystemVersion.objects.filter(system__name="yak").update(fine_tuned=False)
    rows = csv_rows(api("GET studies/trial/export/"))
    assert csv_rows(command(capsys, "export", "trial").out.encode()) == rows
    notes = {(row[side], row[f"{side}_note"]) for row in rows for side in ("system_a", "system_b")}
    assert notes == {("yak", "not fine-tuned"), ("zebra", ""), ("xerus", "")}
    assert (
        "Its tables are: choices, texts, rounds"
        in api("GET studies/trial/export/?table=ratings", 400)["detail"]
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_free_text_is_exported_as_text_without_names_and_that_is_a_look(workspace, researcher, suffix):
    study = study_asking(workspace, question("text", about="output"), recruitment="personal")
    link, _ = lifecycle.make_personal_links(study, ["Ada Byron", "Bo Peep"])
    researcher.post(link.get_absolute_url(), {"nonce": "1"})
    finish(study.raters.get())
    Answer.objects.update(text="=1+1, says ada byron")
    texts = {row["text"] for row in download(researcher, study, "texts", suffix)}
    assert texts == {"'=1+1, says [a rater]" if suffix == "csv" else "=1+1, says [a rater]"}
    assert study.events.get(action="look").text == "Exported the texts early, after 2 rounds."


def test_a_study_of_free_text_alone_says_that_there_is_nothing_to_compute(workspace, researcher, api):
    study = taken(workspace, question("text"), places=1)
    assert "This study asks only for free text" in results(researcher, study)
    assert "only for free text" in api("GET studies/trial/results/", 404)["detail"]
    assert not Analysis.objects.exists()


@pytest.mark.usefixtures("no_figures")
def test_results_split_by_metadata_as_the_export_does(workspace, researcher, api, tmp_path):
    study = taken(workspace, question("slider"), question("best_worst"))
    page = results(researcher, study)
    assert '<option value="topic">' in page
    assert '<option value="id">' not in page
    assert "Choose from: topic." in api("GET studies/trial/results/?by=id", 400)["detail"]
    assert "law" in results(researcher, study, "?by=topic").split('id="outcome"')[1]

    split = api("GET studies/trial/results/?by=topic")
    groups = {each["group"]: each for each in split["result"]["by"]["groups"]}
    assert {name: each["n_items"] for name, each in groups.items()} == {"news": 2, "law": 1, "(none)": 1}
    rows = [row for row in download(researcher, study, "ratings") if row["item"] in ("i0", "i1")]
    for entry in groups["news"]["standings"]["slider"]:
        scores = [float(row["score"]) for row in rows if row["system"] == entry["system"]]
        assert entry["raw"] == pytest.approx(sum(scores) / 8)

    (file := tmp_path / "picks.csv").write_bytes(api("GET studies/trial/export/?table=picks&by=topic"))
    assert ZipFile(io.BytesIO(analysis_file(researcher, "bundle.zip"))).read("picks.csv") == file.read_bytes()
    for each in d2s_eval.analyze(file, by="topic").json["by"]["groups"]:
        assert each["standings"]["best_worst"] == groups[each["group"]]["standings"]["best_worst"]
    whole = api("GET studies/trial/results/")
    assert (whole["result"]["by"], whole["splits"], Analysis.objects.count()) == (None, ["topic"], 2)


@pytest.mark.usefixtures("no_figures")
def test_a_split_shows_no_more_than_the_last_look(workspace, researcher, api):
    study = taken(workspace, question("slider"), finished=1)
    api("GET studies/trial/results/?by=topic", 409)
    api("POST studies/trial/results/", 202)
    finish(join(study))
    api("GET studies/trial/results/?by=topic", 202)
    work()
    assert api("GET studies/trial/results/?by=topic")["result"]["n_raters"] == 1
    assert api("GET studies/trial/results/")["result"]["by"] is None
    assert study.events.filter(action="look").count() == 1


@pytest.mark.usefixtures("no_figures")
def test_a_split_is_headed_by_its_field_though_a_table_has_such_a_column(workspace, researcher):
    study = taken(workspace, question("slider"), places=2)
    for item in study.workspace.corpora.get().items.all():
        item.metadata = {"category": item.metadata.get("topic", "law")}
        item.save()
    results(researcher, study)
    page = results(researcher, study, "?by=category")
    assert "By category" in page
    assert "item_category" not in page
