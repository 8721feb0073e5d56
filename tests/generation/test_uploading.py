"""Several files of outputs, through the command, the page and the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from d2s_eval.corpus.models import Corpus, Item
from d2s_eval.errors import Refusal
from d2s_eval.readers.errors import InputError
from generation.exporting import output_records
from generation.importing import import_outputs
from generation.models import Output
from tests.api.client import Api
from tests.readers.test_releases import (
    ASKED,
    LAYOUTS,
    QUESTIONS,
    chat,
    encoded,
    lines,
    plain,
    read,
    records,
    zipped,
)


def sent(files):
    return [SimpleUploadedFile(name, encoded(name, content)) for name, content in files.items()]


def test_the_command_imports_a_folder_whole_or_not_at_all(workspace, tmp_path, capsys):
    def run():
        options = ["--source", str(tmp_path / "in.txt"), "--workspace", workspace.name, "--json"]
        call_command("outputs", "import", str(tmp_path), "--corpus", "ferry", *options)

    for name, text in {"in.txt": QUESTIONS, "elm.txt": lines("elm"), "fir.txt": lines("fir", 4)}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"fir\.txt: has 4 rows"):
        run()
    assert not Corpus.objects.exists()

    (tmp_path / "fir.txt").write_text(lines("fir"))
    run()
    printed = json.loads(capsys.readouterr().out)
    assert (printed["items"], printed["systems"]) == (3, ["elm", "fir"])
    assert list(Item.objects.values_list("source", flat=True)) == ASKED
    assert Output.objects.last().provenance == {"file": "fir.txt"}


def test_the_page_names_systems_for_their_folders(researcher):
    paths = ["runs/elm/out.txt", "runs/fir/out.txt"]
    folder = [SimpleUploadedFile("out.txt", lines(path).encode()) for path in paths]
    fields = {"folder": folder, "path": paths, "source_file": sent({"in.txt": QUESTIONS})}
    assert researcher.post("/upload/", fields | {"corpus": "", "confirm": ""}).status_code == 302
    stored = Output.objects.filter(item__key="2", item__corpus__name="runs")
    assert list(stored.values_list("version__system__name", "item__source")) == [
        ("elm", ASKED[1]),
        ("fir", ASKED[1]),
    ]


def test_the_preview_says_what_a_correction_replaces_and_adds(workspace, researcher):
    import_outputs(
        workspace, "ferry", read({"o.csv": "item,system,text\nplain,a,One.\nrich,a,Two."}).items, ""
    )
    correction = {"fix.csv": "item,system,text\nPlain,a,Better.\nrich,a,Best."}
    page = researcher.post("/upload/?corpus=ferry", {"file": sent(correction)}).text
    assert "replaces 1 earlier output, and adds 1 new item (Plain). Open studies keep" in page
    assert Item.objects.count() == 2


def test_the_api_takes_a_zip_and_a_file_beside_it(owner):
    files = {"elm.zip": zipped({"out.txt": lines("elm")}), "fir.txt": lines("fir")}
    fields = {"file": sent(files), "reference": sent({"best.txt": lines("people")})}
    stored = Api(owner).client.post("/api/uploads/", fields).json()
    assert (stored["items"], stored["systems"], stored["files"]["best.txt"]) == (
        3,
        ["elm", "fir"],
        "references",
    )


def test_a_later_file_finds_its_items_by_their_prompts_and_keeps_its_own_values(workspace):
    def upload(system, make):
        return import_outputs(workspace, "ferry", read({f"{system}.json": records(system, make)}).items, "")

    upload("elm", lambda n, q, t: {"id": f"q{n}", "source": q, "output": t, "seed": 1})
    changes = upload("fir", lambda n, q, t: plain(n, q, t) | {"seed": 2, "level": n}).changes
    assert (changes.added, Item.objects.count()) == (0, 3)
    output = Output.objects.last()
    assert (output.item.metadata, output.provenance["metadata"]) == (
        {"seed": "1", "level": "2"},
        {"seed": "2"},
    )


def test_lines_added_later_follow_the_order_of_the_corpus_and_not_its_ids(workspace):
    first = records("elm", lambda n, q, t: {"id": n} | plain(n, q, t))
    import_outputs(workspace, "ferry", read({"elm.json": first}).items, "")
    with pytest.raises(Refusal, match="has 3 items, and these files have 2"):
        import_outputs(workspace, "ferry", read({"fir.txt": lines("fir", 2)}).items, "")
    (version,) = import_outputs(workspace, "ferry", read({"fir.txt": lines("fir")}).items, "").versions
    assert version.outputs.get(item__title=ASKED[0]).text == "Answer 0, by fir."


def test_turns_survive_a_correction_and_an_export(workspace):
    def upload(*answers):
        talks = [
            {"id": n, "messages": chat(ASKED[n], "Soon.", "Sure?", each)} for n, each in enumerate(answers)
        ]
        return import_outputs(workspace, "ferry", read({"elm.jsonl": talks}).items, "")

    upload("Yes.", "No.")
    (version,) = upload("Quite.").versions
    assert [each.turns[-1]["text"] for each in version.outputs.order_by("item")] == ["Quite.", "No."]

    exported = list(output_records(version.system, Corpus.objects.all(), provenance=False))
    again = read({"again.jsonl": exported}).items
    assert [(item.turns["elm"], item.reference) for item in again] == [
        (each["turns"], "") for each in exported
    ]


def test_a_first_upload_is_not_called_a_second_version(workspace):
    items = read(LAYOUTS["lines"]).items
    import_outputs(workspace, "first", items, "")
    assert "with outputs from elm, fir. Where another corpus" in str(
        import_outputs(workspace, "second", items, "")
    )


def chosen_columns(response):
    return {field.name: field.value() for field in response.context["choices"].column_fields()}


def test_the_page_suggests_an_unused_name_and_previews_a_refusal(workspace, researcher):
    import_outputs(workspace, "o", read({"o.csv": "item,system,text,source\n1,a,One.,Ebb."}).items, "")
    other = {"o.csv": "item,system,text,source\n1,a,Two.,Flood."}
    page = researcher.post("/upload/", {"file": sent(other)}).text
    assert 'value="o-2"' in page
    assert "That corpus exists" not in page
    page = researcher.post("/upload/?corpus=o", {"file": sent(other)}).text
    assert "already has item 1, with another source" in page
    assert "That corpus exists" not in page


def two_turns(references):
    answers = [{"question_id": 1, "choices": [{"turns": ["At six.", "At nine."]}]}]
    questions = [{"question_id": 1, "turns": ["When is the ferry?", "And back?"], "reference": references}]
    return {"question.jsonl": questions, "elm.jsonl": answers}


@pytest.mark.parametrize(
    ("references", "shown"),
    [
        (["Seven.", "Ten."], "Turn 1:\nSeven.\n\nTurn 2:\nTen."),
        (["", "Ten."], "Turn 2:\nTen."),
        (["Ten.", "10", "X"], "Ten.\n10\nX"),
    ],
)
def test_references_that_match_the_turns_are_labelled(references, shown):
    assert read(two_turns(references)).items[0].reference == shown


def test_references_for_the_answer_after_a_history_are_not_labelled():
    record = {
        "id": 1,
        "prompt": chat("When?", "Six.", "And back?"),
        "output": "9",
        "reference": ["Ten.", "10"],
    }
    assert read({"elm.jsonl": [record]}).items[0].reference == "Ten.\n10"


def test_the_page_shows_the_columns_of_a_file_of_questions_and_takes_them_back(researcher):
    files = two_turns(["Seven.", "Ten."])
    chosen = chosen_columns(researcher.post("/upload/", {"file": sent(files)}))
    assert (chosen["title"], chosen["reference"]) == ("turns", "reference")
    fields = {name: value for name, value in chosen.items() if value} | {"corpus": "ferry", "confirm": ""}
    researcher.post("/upload/", fields | {"file": sent(files)})
    assert Item.objects.get().reference.startswith("Turn 1:")


def test_plain_outputs_are_offered_only_the_columns_of_their_sources(researcher):
    def offered(make):
        source = sent({"in.json": records("", make)})
        return chosen_columns(
            researcher.post("/upload/", {"file": sent({"elm.txt": lines("elm")}), "source_file": source})
        )

    assert offered(lambda n, q, t: {"pier": f"Pier {n}", "boats": [["Gull", n]]}) == {}
    chosen = offered(lambda n, q, t: {"id": n, "source": q})
    assert chosen == {"item": "id", "paper": None, "title": None, "source": "source", "reference": None}
