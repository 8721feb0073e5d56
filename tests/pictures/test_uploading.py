import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotation import lifecycle
from annotation.corpora import delete_corpus
from annotation.rating.checks import check_design
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, Page, Paper
from d2s_eval.design.presets import default_design
from d2s_eval.engine.presenting.slides import Bullet, Written
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import Quiz
from d2s_eval.readers.pictures import encoding
from d2s_eval.readers.pictures.rendering import render
from d2s_eval.storage.models import StoredFile
from generation.importing import import_outputs
from generation.imports import background, batches, publishing
from generation.imports.staging import clean_up_abandoned
from generation.models import Output, System, Upload
from generation.versions import written_versions
from tests.api.client import Api
from tests.building import make_rows, work
from tests.picturing import make_decks
from tests.tiny_documents import deck_pdf, import_files, pair, paper_pdf

QUESTIONS = b"item,question,options,answer\nx,What is slow?,Parsing|Sorting,A\n"


@pytest.fixture
def renders(monkeypatch):
    """Render small pages in this process, and list the names that were rendered."""
    names = []
    monkeypatch.setattr(encoding, "WIDTH", 200)
    monkeypatch.setattr(encoding, "LARGE_WIDTH", 300)
    monkeypatch.setattr(
        "generation.imports.rendering.render_isolated", lambda each: names.append(each.name) or render(each)
    )
    return names


def zip_of(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for each in files.items():
            archive.writestr(*each)
    return content.getvalue()


def send(researcher, files):
    sent = {"file": SimpleUploadedFile("decks.zip", zip_of(files)), "corpus": "decks", "confirm": ""}
    return researcher.post("/upload/", sent | {"system": "folder"})


DECKS = {
    "ours/x.pdf": deck_pdf("Parsing"),
    "base/x.pdf": deck_pdf("Sorting"),
    "base/y.pdf": b"broken",
    "papers/x.pdf": paper_pdf(),
    "questions.csv": QUESTIONS,
}


def test_decks_go_from_the_page_to_pages_and_a_broken_one_is_named(researcher, renders):
    address = send(researcher, DECKS)["Location"]
    assert "You can leave this page" in researcher.get(address).text
    assert (
        "decks"
        not in researcher.get("/api/corpora/").text + researcher.get("/corpora/").text.split("<main")[1]
    )
    work()
    assert "base/y.pdf: is broken" in researcher.get(address).text

    item = Item.objects.get()
    assert (item.key, item.source_rendering.page_count, item.quiz.get().answer) == ("x", 1, 0)
    assert "A Study of Parsing" in item.source
    ours = item.outputs.get(version__system__name="ours")
    assert (ours.rendering.page_count, ours.provenance) == (4, {"file": "ours/x.pdf"})
    assert "Parsing is slow today" in ours.text
    assert researcher.get(f"/items/{item.pk}/").text.count('<img src="/renderings/') == 9
    assert researcher.get(f"/renderings/{ours.rendering_id}/4/large/")["Content-Type"] == "image/webp"
    assert Workspace.objects.count() == 1


def test_a_file_is_rendered_once_and_a_changed_one_makes_a_version(researcher, workspace, renders):
    for files in (DECKS, DECKS, DECKS | {"ours/x.pdf": deck_pdf("Tagging")}):
        send(researcher, files)
        work()
    assert renders.count("x.pdf") == 4
    numbers = {name: each.number for name, each in written_versions(workspace.corpora.get()).items()}
    assert numbers == {"base": 1, "ours": 2}


def test_deleting_the_corpus_leaves_no_file(
    researcher, workspace, renders, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        send(researcher, DECKS)
        work()
    assert StoredFile.objects.count() == 2 * 8 + 3
    send(researcher, DECKS)
    with django_capture_on_commit_callbacks(execute=True):
        delete_corpus(workspace.corpora.get())
    assert [model.objects.count() for model in (StoredFile, Page, Upload)] == [0, 0, 0]


def test_the_api_answers_202_and_then_reports(owner, renders):
    api = Api(owner)
    upload = api("POST uploads/", 202, file=("decks.zip", zip_of(DECKS)))["upload"]
    assert api(f"GET uploads/{upload['id']}/", 202)["report"] is None
    work()
    report = api(f"GET uploads/{upload['id']}/")["report"]
    assert (report["systems"], report["outputs"], len(report["failures"])) == (["base", "ours"], 2, 1)


def test_our_system_and_the_author_enter_with_whole_decks(researcher, workspace, renders, monkeypatch):
    class Drafter:
        def write(self, paper, titles, places):
            return [(place, Written(titles[place], (Bullet("A drafted line"),), ())) for place in places]

    def convert(path, folder):
        assert b"A drafted line" in zipfile.ZipFile(path).read("ppt/slides/slide2.xml")
        (folder / "deck.pdf").write_bytes(deck_pdf("Drafting"))
        return folder / "deck.pdf", []

    monkeypatch.setattr("generation.imports.own_decks.load_drafter", lambda _: Drafter())
    monkeypatch.setattr("d2s_eval.readers.pictures.rendering.convert_to_pdf", convert)
    import_files(workspace, pair())
    choice = {"systems": ["deckwriter"], "author": "on", "into": "whole"}
    assert researcher.post("/corpora/papers/whole-decks/", choice).status_code == 302
    work()
    item = workspace.corpora.get(name="whole").items.get()
    assert (item.key, item.source_rendering.page_count) == ("parsing", 1)
    firsts = {each.version.system.name: each.text.splitlines()[0] for each in item.outputs.all()}
    assert firsts == {"deckwriter": "A Study of Drafting", "author": "A Study of Parsing"}


def test_the_check_finds_a_name_on_a_page_and_takes_no_picture_for_empty(workspace):
    corpus = make_decks(workspace, systems=["ppt_agent", "owl"], width=32)
    Output.objects.update(text="")
    pages = Page.objects.filter(rendering__outputs__item__key="i1", number=2)
    pages.update(text="Made with PPTAgent, by a knowledgeable team")
    study = lifecycle.create_study(
        workspace, "s", default_design(corpus.name, ["ppt_agent", "owl"], rounds=2)
    )
    findings = [str(each) for each in check_design(study).findings]
    assert [each for each in findings if "own name" in each or "empty" in each or "identical" in each] == [
        "Warning: ppt_agent has its own name on 1 page (page 2 of i1). Raters may guess."
    ]
    Output.objects.filter(item__key="i0", version__system__name="owl").update(rendering=None)
    assert any("others have text on 1 item (i0)" in each for each in check_design(study).errors)


def test_an_item_gains_questions_once(workspace):
    rows = make_rows(1)
    quizzed, other = ([replace(rows[0], quiz=(Quiz(text, ("a", "b"), 1),))] for text in ("Why?", "How?"))
    for each in (rows, quizzed, quizzed, rows):
        import_outputs(workspace, "news", each, "f.csv")
    with pytest.raises(Refusal, match="another set of questions"):
        import_outputs(workspace, "news", other, "f.csv")
    assert Item.objects.get().quiz.get().text == "Why?"


def visible(workspace):
    """What a researcher can reach: through the workspace's corpora and its systems."""
    outputs = Output.objects.filter(item__corpus__workspace=workspace, version__system__workspace=workspace)
    about = (
        "item__paper__key",
        "item__key",
        "version__system__name",
        "version__number",
        "text",
        "provenance",
    )
    return (
        sorted(workspace.corpora.values_list("name", "items__paper__key", "items__key", "items__metadata")),
        sorted(Paper.objects.filter(corpus__workspace=workspace).values_list("key", "items__key")),
        sorted(workspace.systems.values_list("name", "versions__number", "versions__fingerprint")),
        sorted(outputs.values_list(*about)),
    )


def history():
    """A first import; then more items and papers, a new system, a gap filled and more metadata; then a correction."""
    rows = make_rows(8, papers=3)
    first = [replace(row, outputs={name: row.outputs[name] for name in ("zebra", "yak")}) for row in rows[:2]]
    first[0].outputs.pop("yak")
    return [
        first,
        [replace(row, metadata={"kind": "a"}) for row in rows],
        [replace(rows[1], outputs={"yak": "New."})],
    ]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 3)
    monkeypatch.setattr(publishing, "BATCH_ROWS", 0)


def test_batches_stay_out_of_sight_and_end_as_one_transaction_would(workspace, request):
    plain, expected = Workspace.objects.create(name="plain"), []
    for rows in history():
        expected.append((str(import_outputs(plain, "news", rows, "f.csv")), visible(plain)))
    request.getfixturevalue("small_batches")
    for rows, after in zip(history(), expected, strict=True):
        before, seen = visible(workspace), []
        imported = import_outputs(
            workspace, "news", rows, "f.csv", lambda *_, seen=seen: seen.append(visible(workspace))
        )
        assert len(seen) > 2
        assert seen == [before] * len(seen)
        assert (str(imported), visible(workspace)) == after
    assert (Workspace.objects.count(), Corpus.objects.count(), Upload.objects.count()) == (2, 2, 0)


class Killed(BaseException):
    pass


def dying(after):
    def progress(done, _):
        if done > after:
            raise Killed

    return progress


@pytest.mark.parametrize("is_retried", [True, False])
def test_a_killed_import_shows_nothing_and_is_retried_or_swept_away(workspace, small_batches, is_retried):
    first, second, _ = history()
    import_outputs(workspace, "news", first, "f.csv")
    before = visible(workspace)
    upload = background.start_import(workspace, "news", second, "f.csv", {})
    with pytest.raises(Killed):
        background.import_upload(dying(after=12), upload.pk)
    assert visible(workspace) == before
    assert Output.objects.count() > 3
    if not is_retried:
        Upload.objects.update(job=None, touched_at=timezone.now() - timedelta(hours=2))
        clean_up_abandoned()
    else:
        work()
    counts = (Output.objects.count(), Item.objects.count(), System.objects.count(), Workspace.objects.count())
    assert counts == ((24, 8, 3, 1) if is_retried else (3, 2, 2, 1))


def test_an_import_that_another_overtakes_starts_again(workspace, small_batches, monkeypatch):
    rows, rivals = make_rows(4), [[replace(make_rows(1)[0], outputs={"yak": "First."})]]
    stage = publishing._write_outputs

    def overtaken(*arguments):
        if rivals:
            import_outputs(workspace, "news", rivals.pop(), "other.csv")
        return stage(*arguments)

    monkeypatch.setattr(publishing, "_write_outputs", overtaken)
    imported = import_outputs(workspace, "news", rows, "f.csv")
    assert (imported.replaced, Item.objects.count(), Corpus.objects.count()) == (1, 4, 1)
    assert written_versions(imported.corpus)["yak"].outputs.count() == 4
