import json
from collections import Counter
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from d2s_eval.corpus.models import Corpus, Item, Paper
from d2s_eval.errors import Refusal
from d2s_eval.readers.sciduet import read_sciduet
from generation.exporting import output_records
from generation.importing import import_outputs, import_talks
from generation.models import Output, SystemVersion
from generation.versions import written_versions
from tests.building import make_rows
from tests.installation import ROOT

WIDE = b"Story no,Full article,Ours,Theirs\n1,A long source.,We sum it up well.,They sum it up too.\n"


def everything():
    return [
        list(model.objects.order_by("pk").values()) for model in (Corpus, Paper, Item, SystemVersion, Output)
    ]


def test_sciduet_is_stored_whole_and_importing_twice_changes_nothing(workspace, shared):
    talks = read_sciduet(shared / "sciduet")
    corpus = import_talks(workspace, "sciduet", talks)
    stored = everything()
    import_talks(workspace, "sciduet", talks)
    assert everything() == stored

    assert [paper.document for paper in corpus.papers.all()] == [talk.paper for talk in talks]
    assert [item.slide for item in corpus.items.slides()] == [slide for talk in talks for slide in talk.deck]
    with_text = [
        corpus.items.to_write().filter(paper__split=split).count() for split in ("train", "val", "test")
    ]
    assert with_text == [1869, 740, 1203]
    experts = list(output_records(workspace.systems.get(name="human"), [corpus], provenance=False))
    assert {record["paper"] for record in experts} == {"960", "1043", "1051", "1329"}
    assert any("active–passive" in record["text"] for record in experts)


def test_importing_again_adds_the_authors_outputs_with_their_credit(workspace, shared):
    talks = [talk for talk in read_sciduet(shared / "sciduet") if talk.published_slides]
    corpus = import_talks(workspace, "sciduet", [replace(talk, published_slides=()) for talk in talks])
    import_talks(workspace, "sciduet", talks)

    authors = workspace.systems.get(name="bartkeyword-authors")
    records = list(output_records(authors, [corpus], provenance=True))
    assert Counter(record["paper"] for record in records) == {"960": 11, "1043": 11, "1051": 9, "1329": 29}
    assert all("Sun, Hou" in record["provenance"]["credit"] for record in records)

    changed = replace(talks[0], published_slides=(replace(talks[0].published_slides[0], text="Other."),))
    with pytest.raises(Refusal, match="other slides from “bartkeyword-authors”"):
        import_talks(workspace, "sciduet", [changed])


def test_the_command_prints_the_totals_as_json(installation):
    for _ in range(2):
        totals = json.loads(installation.run("corpus", "import", ROOT / "fixtures" / "demo", "--json").stdout)
        assert (totals["papers"], totals["slides"]) == (3, 24)


def test_an_import_that_contradicts_the_corpus_stores_nothing(workspace):
    import_outputs(workspace, "news", make_rows(2), "first.csv")
    stored = everything()
    *new, changed = reversed(make_rows(4, systems=["other"]))
    with pytest.raises(Refusal, match="item i0, with another source"):
        import_outputs(workspace, "news", [*new, replace(changed, source="Changed.")], "second.csv")
    assert everything() == stored


def test_more_outputs_extend_a_version_and_changed_ones_make_the_next(workspace):
    rows = make_rows(4, systems=["ours"])
    changed = [replace(rows[0], outputs={"ours": "Better."})]
    numbers = [
        import_outputs(workspace, "news", part, "f.csv").versions[0].number
        for part in (rows[:2], rows, changed, rows)
    ]
    assert numbers == [1, 1, 2, 3]
    assert Output.objects.filter(version__number=1).count() == 4


def test_an_upload_is_previewed_with_its_mapping_before_anything_is_stored(researcher):
    def upload(**choices):
        return researcher.post("/upload/", {"file": SimpleUploadedFile("My outputs.csv", WIDE)} | choices)

    assert "1 item, from 2 systems: Ours, Theirs" in upload().text
    upload(confirm="")  # Nothing can be confirmed that was not previewed.
    assert not Corpus.objects.exists()

    mapping = {
        "item": "Story no",
        "reference": "Theirs",
        "system_columns": ["Ours", "Theirs"],
        "corpus": "mine",
    }
    assert "from 1 system: Ours" in upload(**mapping).text
    upload(**mapping, confirm="")
    assert Output.objects.values_list("item__reference", "text").get() == (
        "They sum it up too.",
        "We sum it up well.",
    )


def test_one_corrected_row_keeps_the_systems_other_outputs(workspace):
    rows = make_rows(12, systems=["ours", "theirs"])
    import_outputs(workspace, "news", rows, "all.csv")
    corrected = replace(rows[3], title="", source="", reference="", outputs={"ours": "Better."})
    imported = import_outputs(workspace, "news", [corrected], "fix.csv")

    texts = dict(written_versions(imported.corpus)["ours"].outputs.values_list("item__key", "text"))
    assert texts == {row.key: row.outputs["ours"] for row in rows} | {corrected.key: "Better."}
    assert (imported.replaced, imported.kept) == (1, 11)
    stored = everything()
    import_outputs(workspace, "news", [corrected], "fix.csv")
    assert everything() == stored


def test_a_corpus_name_is_made_of_any_words_and_the_form_survives_a_bad_one(researcher):
    def upload(corpus):
        mapping = {"item": "Story no", "system_columns": ["Ours"], "corpus": corpus, "confirm": ""}
        return researcher.post("/upload/", {"file": SimpleUploadedFile("o.csv", WIDE)} | mapping)

    page = upload("???").text
    assert "Use at least one letter" in page
    assert "Store these outputs" in page
    assert "Columns left out: “Full article”, “Theirs”." in page
    assert upload("My news 2").status_code == 302
    assert Corpus.objects.get().name == "my-news-2"


def test_a_page_advises_its_own_fields_and_not_options(researcher):
    def upload(**fields):
        content = "item,system,text\n1,a,Паром уходит в семь часов утра.".encode("cp1251")
        return researcher.post("/upload/", {"file": SimpleUploadedFile("o.csv", content)} | fields).text

    assert "name its encoding with the field “Encoding”" in upload()
    assert "Паром уходит" in upload(encoding="cp1251")
