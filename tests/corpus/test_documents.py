"""Uploading, pairing, correcting and exporting papers and decks."""

import io
import json
from dataclasses import replace
from importlib import import_module
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from PIL import Image

from annotation import lifecycle
from annotation.corpora import delete_corpus
from d2s_eval.corpus import correcting
from d2s_eval.corpus.dependents import users_of
from d2s_eval.corpus.exporting import export_corpus
from d2s_eval.corpus.models import Document, Item, Paper, Picture
from d2s_eval.design.presets import default_design
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.sciduet import read_sciduet
from d2s_eval.storage.models import StoredFile
from generation.importing import import_outputs, import_talks
from tests.api.client import Api
from tests.building import finish, join, make_rows
from tests.installation import ROOT
from tests.tiny_documents import (
    SHEET,
    deck_pdf,
    drawing,
    encrypted_pdf,
    import_files,
    make_pdf,
    pair,
    paper_pdf,
    picture,
    work_here,
)

MARKDOWN = b"# Notes\n\n## Aim\n\nWe take notes. They are short.\n"


def outcomes(upload):
    return {document.name: document.status for document in upload.documents}


def slides(paper):
    return [(item.title, item.reference, item.pages, item.figures) for item in paper.items.slides()]


def everything():
    return [list(model.objects.values()) for model in (Paper, Item, Document, Picture, StoredFile)]


def filled_in(researcher, document, **changes):
    """Return what a browser would send from the page for corrections."""
    form = researcher.get(document.get_absolute_url()).context["form"]
    parts = (form, *form.sections, *form.figures, *form.slides)
    return {
        field.html_name: field.value() or "" for part in parts for field in part if field.value()
    } | changes


def add_outputs(workspace, key="parsing"):
    rows = [ItemOutputs(slide, key, "", "", "", {"yak": "One text.", "emu": "Other text."}) for slide in "12"]
    import_outputs(workspace, "papers", rows, "outputs.csv")


@pytest.fixture
def paper(workspace):
    import_files(workspace, pair(), split="test")
    return Paper.objects.get()


def test_a_pair_goes_in_once(workspace, paper):
    assert (paper.key, paper.title, paper.split) == ("parsing", "A Study of Parsing", "test")
    assert slides(paper) == [
        ("Motivation", "Parsing is slow today\nNobody has measured why", [2, 3], []),
        ("Results", "Ours is twice as fast", [4], ["Figure 1"]),
    ]
    image = Image.open(io.BytesIO(paper.figure_image("Figure 1")))
    assert image.width / image.height == pytest.approx(240 / 150, abs=0.1)
    assert paper.figure_image("2") is None

    files = [*pair(), ("parsing.md", MARKDOWN)]
    assert outcomes(import_files(workspace, files))["parsing.md"] == "spare"
    before = everything()
    assert import_files(workspace, files).job is None
    assert everything() == before


def test_bad_files_say_why_and_the_rest_go_in(researcher):
    files = {
        "notes.md": MARKDOWN,
        "notes.paper.pdf": paper_pdf(),
        "locked.pdf": encrypted_pdf(),
        "cut.pdf": paper_pdf()[:200],
        "empty.pptx": b"",
        "scan.pdf": make_pdf([[picture(drawing(1), 0, 0, 612)]], SHEET),
        "essay.docx": b"PK",
    }
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    address = researcher.post("/upload/papers/", {"file": sent, "corpus": "batch"})["Location"]
    assert "data-live" in researcher.get(address).text
    work_here()
    page = researcher.get(address).text
    for cause in (
        "locked.pdf: is encrypted",
        "cut.pdf: is broken",
        "empty.pptx: is broken",
        "essay.docx: is not a",
    ):
        assert cause in page
    assert "scan" in Document.objects.get(name="scan.pdf").note.removeprefix("scan.pdf")
    assert "notes.paper.pdf is the paper of notes" in page
    assert "data-live" not in page
    assert [paper.title for paper in Paper.objects.all()] == ["A Study of Parsing"]


def test_a_mended_file_replaces_a_refused_one_but_never_an_accepted_one(workspace):
    assert outcomes(import_files(workspace, [("a.md", b"")])) == {"a.md": "failed"}
    import_files(workspace, [("a.md", MARKDOWN)])
    assert Document.objects.get().status == "added"
    (changed,) = import_files(workspace, [("a.md", MARKDOWN + b"More.")]).documents
    assert (changed.status, "differs from the file" in changed.note) == ("failed", True)
    assert Paper.objects.get().document.sections[-1].sentences == ("We take notes.", "They are short.")


def test_a_deck_waits_for_its_paper_or_is_paired_later(workspace, researcher):
    decks = import_files(workspace, [("parsing.pdf", deck_pdf()), ("talk.pdf", deck_pdf("Tagging"))])
    assert set(outcomes(decks).values()) == {"unpaired"}
    import_files(workspace, [pair()[0], pair("Tagging")[0]])
    assert outcomes(decks) == {"parsing.pdf": "added", "talk.pdf": "unpaired"}

    address = f"/documents/{Document.objects.get(name='talk.pdf').pk}/pair/"
    assert "lacks a deck" in researcher.post(address, {"paper": "parsing"}, follow=True).text
    researcher.post(address, {"paper": "tagging"})
    work_here()
    assert [slides(paper)[1][3] for paper in Paper.objects.all()] == [["Figure 1"], ["Figure 1"]]
    assert "No paper is named" not in researcher.get("/corpora/papers/documents/").text
    assert import_files(workspace, [("talk.pdf", deck_pdf("Tagging"))]).job is None


def test_an_upgrade_clears_the_note_only_of_decks_that_have_been_paired(workspace, paper):
    import_files(workspace, [("talk.pdf", deck_pdf("Tagging"))])
    paper.documents.decks().update(note="No paper is named parsing.")
    import_module("d2s_eval.corpus.migrations.0004_paired_decks").clear_notes(
        apps, connection.schema_editor()
    )
    assert [each.note for each in Document.objects.exclude(note="")] == ["No paper is named talk."]


def test_a_cancelled_upload_says_so_and_can_be_retried(workspace, researcher):
    sent = [SimpleUploadedFile("notes.md", MARKDOWN)]
    address = researcher.post("/upload/papers/", {"file": sent, "corpus": "My papers"})["Location"]
    job = workspace.jobs.get()
    researcher.post(f"/jobs/{job.pk}/cancel/")
    page = researcher.get(address).text
    assert ("To be read" in page, "data-live" in page, f"/jobs/{job.pk}/retry/" in page) == (
        False,
        False,
        True,
    )
    researcher.post(f"/jobs/{job.pk}/retry/")
    assert "To be read" in researcher.get(address).text
    work_here()
    assert Paper.objects.get(corpus__name="my-papers").title == "Notes"


def test_a_spare_file_says_when_its_place_is_free(workspace):
    import_files(workspace, [pair()[0], ("parsing.md", MARKDOWN)])
    correcting.remove(Document.objects.papers().get())
    assert Document.objects.get().note.startswith("parsing.pdf was removed")


def test_papers_do_not_mix_with_what_came_from_elsewhere(workspace):
    import_outputs(workspace, "plain", make_rows(1), "outputs.csv")
    with pytest.raises(Refusal, match="have no papers"):
        import_files(workspace, [("a.md", MARKDOWN)], "plain")
    import_outputs(workspace, "named", make_rows(1, papers=1), "outputs.csv")
    assert "from elsewhere" in import_files(workspace, [("p0.md", MARKDOWN)], "named").documents[0].note


def test_corrections_replace_the_rows(researcher, paper):
    document = paper.documents.papers().get()
    address, unchanged = document.get_absolute_url(), filled_in(researcher, document)
    researcher.post(address, unchanged)
    assert Paper.objects.get().pk == paper.pk

    changes = {
        "title": " <b>Better</b>\n",
        "section0-text": "First. Second.\r\n# 1.1 Missed\r\nThird.",
        "section1-heading": "",
        "figure0-caption": "Figure 1: Shapes.",
        "slide0-title": "Motivation",
        "slide0-lines": "Hello\r\n\r\n",
        "slide1-figures": ["Figure 1"],
        "slide2-title": "",
    }
    page = researcher.post(address, unchanged | changes, follow=True).text
    corrected = Paper.objects.get()
    assert "<b>" not in page
    assert (corrected.title, corrected.pk != paper.pk) == ("<b>Better</b>", True)
    assert [(each.number, each.heading, each.sentences) for each in corrected.document.sections] == [
        ("1", "Introduction", ("First.", "Second.")),
        ("1.1", "Missed", ("Third.", *paper.document.sections[1].sentences)),
    ]
    assert slides(corrected) == [
        ("Motivation", "Hello\nParsing is slow today\nNobody has measured why", [1, 2, 3], ["Figure 1"])
    ]
    assert corrected.figure_image("Figure 1")
    assert "changed after you opened it" in researcher.post(address, unchanged, follow=True).text

    researcher.post(address, filled_in(researcher, document, **{"figure0-is_left_out": "on"}))
    assert (Paper.objects.get().figure_images(), slides(Paper.objects.get())[0][3]) == ({}, [])


def test_a_paper_in_use_is_corrected_only_as_a_copy(workspace, owner, paper):
    add_outputs(workspace)
    api, before = Api(owner), everything()
    address = f"documents/{paper.documents.decks().get().pk}/"
    reading = api(f"GET {address}reading/") | {"title": "Better"}
    assert "in use: outputs" in str(api(f"PUT {address}reading/", 400, **reading))
    assert "in use: outputs" in str(api(f"DELETE {address}", 400))
    assert "every slide" in str(api(f"PUT {address}reading/", 400, **reading | {"slides": [], "into": "new"}))
    assert everything() == before

    copy = Paper.objects.get(pk=api(f"PUT {address}reading/", **reading, into="new")["paper"])
    assert (copy.corpus.name, copy.title, slides(copy)) == ("new", "Better", slides(paper))
    assert copy.figure_images() == paper.figure_images()
    assert Paper.objects.get(pk=paper.pk).title == "A Study of Parsing"


def test_a_paper_that_a_study_may_yet_draw_is_in_use(workspace, paper):
    add_outputs(workspace)
    design = default_design("papers", ["yak", "emu"], "slide", rounds=1, places=1)
    lifecycle.open_study(lifecycle.create_study(workspace, "trial", design))
    import_files(workspace, pair("Tagging"))
    assert users_of(paper)[0] == "the study trial"
    assert users_of(Paper.objects.get(key="tagging")) == []


def test_removing_leaves_no_file_behind(workspace, paper, django_capture_on_commit_callbacks):
    import_files(workspace, pair("Tagging"))
    with django_capture_on_commit_callbacks(execute=True):
        correcting.remove(paper.documents.decks().get())
        assert (slides(paper), Paper.objects.count()) == ([], 2)
        correcting.remove(Document.objects.get(name="tagging.pdf"))
    assert (Paper.objects.get(), Item.objects.slides().count(), StoredFile.objects.count()) == (paper, 0, 2)
    with django_capture_on_commit_callbacks(execute=True):
        delete_corpus(paper.corpus)
    assert not any(everything())


def test_raters_get_the_files_of_their_own_rounds_while_they_work(workspace, paper):
    add_outputs(workspace)
    design = default_design("papers", ["yak", "emu"], "slide", rounds=1, places=1, items=["parsing/1"])
    study = lifecycle.create_study(workspace, "trial", design)
    lifecycle.open_study(study)
    rater = join(study)
    get, source = Client().get, f"{rater.get_absolute_url()}source/1/"
    page = get(rater.get_absolute_url()).text
    assert f'data-slide="current" src="{source}pages/3"' in " ".join(page.split())
    assert f'href="{source}paper.pdf"' in page
    pdf = get(f"{source}paper.pdf")
    assert (pdf.getvalue(), pdf["Content-Disposition"]) == (paper_pdf(), 'inline; filename="paper.pdf"')
    assert get(f"{source}pages/3").getvalue() == Picture.objects.get(name="3").read()
    assert get(f"{source}pages/5").status_code == get(f"{source[:-2]}2/paper.pdf").status_code == 404
    finish(rater)
    assert get(f"{source}pages/3").status_code == get(f"{source}paper.pdf").status_code == 404


def test_an_export_reads_back_the_same(workspace, researcher, paper, tmp_path):
    import_files(workspace, [("Né 1.md", b"# Odd\n\nBefore.\n\n## Aim\n\n## Aim\n\nAim is a word. Aim\n")])
    archive = ZipFile(io.BytesIO(researcher.get("/corpora/papers/sciduet.zip").getvalue()))
    archive.extractall(tmp_path)
    assert [(talk.paper, talk.split, list(talk.deck)) for talk in read_sciduet(tmp_path)] == [
        (each.document, each.split, [item.slide for item in each.items.slides()])
        for each in Paper.objects.all()
    ]
    folder = tmp_path / "SciDuet-ACL" / "paper_jsons"
    (figure,) = json.loads((folder / "parsing.json").read_text())["figures"]
    assert (folder / figure["filename"]).read_bytes() == paper.figure_image("Figure 1")
    with pytest.raises(Refusal, match="not overwritten"):
        export_corpus(paper.corpus, tmp_path)


def test_an_export_of_sciduet_reads_back_the_same(workspace, tmp_path):
    talks = [replace(talk, expert_slides=()) for talk in read_sciduet(ROOT / "fixtures" / "demo")]
    export_corpus(import_talks(workspace, "demo", talks), tmp_path / "again")
    assert read_sciduet(tmp_path / "again") == talks
