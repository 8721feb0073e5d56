"""What goes wrong with files on real desktops, and what the preview and the design check say of it."""

from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotation import lifecycle
from annotation.rating.checks import check_design
from annotation.rating.presets import suggest_design
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import File, Release
from generation.importing import foresee, import_outputs
from generation.models import Output
from tests.building import SYSTEMS, link_of, make_rows
from tests.pictures.test_layouts import decks, zipped
from tests.pictures.test_uploading import zip_of
from tests.picturing import make_decks


def read(files, **options):
    return Release(zipped(files), **options).read()


def said(outputs):
    return " ".join(outputs.reading.sentences)


@pytest.mark.parametrize("copy", ["Slide2 - Copy", "Slide2 (1)", "slide02"])
def test_two_files_for_one_page_are_refused(copy):
    outputs = read(dict.fromkeys(["a/x/Slide1.JPG", "a/x/Slide2.JPG", f"a/x/{copy}.JPG", "b/x.pdf"]))
    assert list(decks(outputs)) == ["b:x"]
    assert "two files for one page" in outputs.failures[0]
    assert copy in outputs.failures[0]


def test_pages_may_have_other_numbers_in_their_names():
    assert not read("a/x/v2-1.png a/x/v2-2.png b/x/(1).png b/x/(2).png").failures


def test_names_match_whatever_their_case_unless_a_folder_tells_them_apart():
    questions = File("q.csv", b"item,question,options,answer\nTuPa,Why?,one|two,two\n")
    outputs = read("a/tupa.pdf b/TUPA.pdf c/TUPA.pdf", questions=questions, source=zipped("Tupa.pdf z.pdf"))
    (item,) = outputs.checked()
    assert (item.key, len(item.outputs), len(item.quiz), item.source_pictures.path) == (
        "Tupa",
        3,
        1,
        "Tupa.pdf",
    )
    assert "“tupa” as “Tupa”" in said(outputs)
    assert list(decks(read("a/x.pdf a/X.pdf b/X.pdf"))) == ["a:X", "b:X", "a:x"]


def test_a_later_deck_joins_its_item_whatever_the_case(workspace):
    import_outputs(workspace, "decks", make_rows(2), "first")
    changes = foresee(workspace, "decks", read("new/I0.pdf new/i1.pdf").checked())
    assert (changes.new_items, changes.filled) == ([], 2)


def test_near_names_and_other_formats_are_named():
    files = dict.fromkeys(["a/v1.2.pdf", "b/v1.2 (1).pdf", "a/v12.pdf", "a/old.ppt"])
    text = said(read(files | {"b/old talk.key": "PK\x03\x04"}))
    assert "separate items: “v1.2” and “v1.2 (1)”. If" in text
    assert "save it as PPTX or PDF): a/old.ppt, b/old talk.key" in text


@pytest.mark.parametrize(("answer", "right"), [("A", None), ("a", None), ("(A)", 0), ("(B)", 1), ("None", 2)])
def test_an_answer_that_is_one_option_s_text_and_another_s_letter_is_refused(answer, right):
    table = f"item,question,A,B,C,answer\nx,Which?,B,A,None,{answer}\nx,Type?,A,B,O,B\n"
    outputs = read("a/x.png b/x.png", questions=File("q.csv", table.encode()))
    if right is None:
        with pytest.raises(InputError, match=r"row 2.*write \(B\)"):
            outputs.checked()
    else:
        assert [each.answer for each in outputs.checked()[0].quiz] == [right, 1]


def test_the_preview_says_what_it_leaves_unshown_and_what_will_fail(workspace, researcher):
    import_outputs(workspace, "other", make_rows(1), "other.csv")
    files = {f"{SYSTEMS[0]}/{item}/{page}.png": b"png" for item in "wxyz" for page in (1, 2)}
    sent = SimpleUploadedFile("decks.zip", zip_of(files | {"new/w.pptx": b"", "new/x.pdf": b"pdf"}))
    page = researcher.post("/upload/", {"file": sent}).text
    for words in ("the first 3", "w/ (2 files)", "new/w.pptx: is empty", f"already has {SYSTEMS[0]}. These"):
        assert words in page


def test_an_import_says_that_it_fills_gaps_or_does_nothing(workspace):
    rows = make_rows(2)
    import_outputs(
        workspace, "c", [rows[0], replace(rows[1], outputs={SYSTEMS[0]: rows[1].outputs[SYSTEMS[0]]})], "f"
    )
    assert "gain 2 outputs" in str(import_outputs(workspace, "c", rows, "f"))
    assert "already has every output" in str(import_outputs(workspace, "c", rows, "f"))


def findings(corpus, preset):
    study = lifecycle.create_study(corpus.workspace, "trial", suggest_design(corpus, preset))
    return " ".join(map(str, check_design(study).findings))


def test_the_design_check_warns_of_too_few_items(workspace):
    corpus = make_decks(workspace, items=1, pages=1, quiz=1, width=32)
    corpus.items.update(title="", source="")
    text = findings(corpus, "teaching")
    assert "With 1 item, nothing can be shown about other items" in text
    assert "nothing to judge" not in text


def test_the_design_check_names_thin_pairs_and_items_that_are_not_drawn(workspace):
    corpus, (first, second, third) = make_decks(workspace, items=4, pages=1, width=32), SYSTEMS
    Output.objects.filter(item__key="i0").exclude(version__system__name=first).delete()
    Output.objects.filter(item__key="i1", version__system__name=third).delete()
    text = findings(corpus, None)
    assert f"({third} and {second}, {third} and {first}), both are rated on fewer than 3" in text
    assert f"{third} has no poster for 1 item (i1)" in text
    assert "cannot be drawn: there are outputs from fewer than two systems for 1 item (i0)" in text


def test_a_new_study_of_decks_starts_from_their_preset(workspace, researcher):
    make_decks(workspace, items=1, pages=1, width=32)
    import_outputs(workspace, "texts", make_rows(1), "texts.csv")
    for corpus, preset in (("decks", "decks"), ("texts", "default")):
        field = researcher.get(reverse("new-study"), {"corpus": corpus}).context["form"]["preset"]
        assert field.value() == field.field.choices[0][0] == preset


def test_opening_an_open_study_prints_its_link(workspace, capsys, monkeypatch):
    monkeypatch.setattr("d2s_eval.management.common.migrate", lambda: None)
    corpus = import_outputs(workspace, "texts", make_rows(2), "texts.csv").corpus
    lifecycle.open_study(study := lifecycle.create_study(workspace, "trial", suggest_design(corpus)))
    call_command("study", "open", "trial")
    assert link_of(study) in capsys.readouterr().out
