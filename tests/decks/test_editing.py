import io
from random import Random

import pytest
from django.core.management import call_command
from pptx import Presentation

from annotation.corpora import delete_corpus
from d2s_eval.corpus.correcting import users_of
from d2s_eval.corpus.models import Paper
from d2s_eval.engine.presenting.merging import merge_lines, merge_titles
from d2s_eval.engine.presenting.slides import Bullet
from d2s_eval.errors import Refusal
from d2s_eval.readers.isolation import read_document
from generation.decks import editing
from generation.decks.editing import Wording
from generation.decks.models import Deck
from tests.api.client import Api
from tests.building import work
from tests.tiny_documents import import_files, paper_pdf

SYSTEM = "bartsumm-untrained"


@pytest.fixture
def paper(workspace, tiny_systems):
    import_files(workspace, [("parsing.pdf", paper_pdf())])
    return Paper.objects.get()


def titles_in(file):
    return [slide.shapes.title.text for slide in Presentation(file).slides]


def lines(slide):
    slide.refresh_from_db()
    return [bullet.text for bullet in slide.bullets]


@pytest.mark.parametrize(
    ("mine", "stored", "merged"),
    [
        ("aXc", "abcd", "aXcd"),
        ("aXc", "aYc", "aXYc"),
        ("cab", "aYc", "caY"),
        ("ac", "cba", "ca"),
        ("aXc", "", "X"),
        ("abcX", "YZ", "YZX"),
    ],
)
def test_changes_to_the_lines_abc_are_merged(mine, stored, merged):
    assert merge_lines(list("abc"), list(mine), list(stored)) == list(merged)


@pytest.mark.parametrize(
    ("seen", "mine", "stored", "merged"),
    [
        ("Aim", "Goal", "Goal", "Goal"),
        ("Aim", "Aim", "Goal", "Goal"),
        ("Aim", "", "Goal", "Goal"),
        ("Aim", "Why / Why", "Aim", "Why / Why"),
        ("Aim", "Wh", "Goal", "Wh / Goal"),
        ("Wh", "Why", "Wh / Goal", "Why / Goal"),
    ],
)
def test_titles_from_two_tabs_are_each_kept_once(seen, mine, stored, merged):
    assert merge_titles(seen, mine, stored) == merged


def test_a_merge_keeps_what_either_added_and_drops_what_either_deleted():
    random, seen = Random(0), list("abcde")
    for _ in range(300):
        mine, stored = (random.sample([*seen, *new], random.randint(0, 7)) for new in ("xy", "yz"))
        expected = {*mine, *stored} - (set(seen) - set(mine)) - (set(seen) - set(stored))
        assert sorted(merge_lines(seen, mine, stored)) == sorted(expected)
        assert merge_lines(seen, mine, seen) == mine
        assert merge_lines(seen, seen, stored) == stored


def test_a_deck_from_outline_to_download_through_the_api(owner, paper):
    api = Api(owner)
    assert api(f"GET papers/{paper.pk}/outline/")["titles"] == ["Motivation", "Results", "Conclusion"]
    deck = api("POST decks/", 202, paper=paper.pk)
    address = f"decks/{deck['id']}/"
    assert [job["queue"] for job in deck["jobs"]] == ["gpu"]
    work()
    first, second, third = api(f"GET {address}")["slides"]
    assert (first["drafted_by"].split()[0], first["ranking"]) == ("deckwriter-deck", ["Figure 1"])
    assert first["bullets"]
    assert all(each["evidence"] and not each["is_closest"] for each in first["bullets"])

    wording = {"title": "Why", "bullets": ["The answer has point 3"], "figure": "Figure 1"}
    [bullet] = api(f"PUT {address}slides/{first['id']}/", **wording)["bullets"]
    assert (bullet["is_edited"], bullet["is_closest"]) == (True, True)
    assert (
        "no figure named"
        in api(f"PUT {address}slides/{first['id']}/", 400, **wording | {"figure": "x"})["detail"]
    )
    api(f"DELETE {address}slides/{second['id']}/", 204)
    api(f"POST {address}slides/{third['id']}/move/", position=1)
    added = api(f"POST {address}slides/", 201, title="Data", position=2)
    api(f"POST {address}write/", 202, system=SYSTEM, slides=[added["id"]])
    work()
    assert api(f"GET {address}")["slides"][1]["drafted_by"] == f"{SYSTEM} (not fine-tuned)"
    file = io.BytesIO(api(f"GET {address}deck.pptx"))
    assert titles_in(file) == ["A Study of Parsing", "Conclusion", "Data", "Why"]
    assert "Figure 1" in [shape.name for shape in Presentation(file).slides[-1].shapes]


def test_writing_again_keeps_what_a_person_did_even_while_the_job_waited(paper):
    deck = editing.create_deck(paper, ["Shapes"], "deckwriter")
    work()
    slide = deck.slides.get()
    first, *_ = drafted = lines(slide)
    assert slide.figure == "Figure 1"
    slide.bullets = [*slide.bullets, Bullet("An older draft")]
    slide.save()
    editing.start_writing(deck, "deckwriter")
    editing.edit_slide(slide, Wording("Shapes", ["Mine", *drafted[1:], "An older draft"], ""))
    work()
    assert lines(slide) == ["Mine", *drafted[1:]]
    assert first not in lines(slide)
    assert slide.figure == ""


def test_two_tabs_lose_nothing_even_on_a_deleted_slide(researcher, paper):
    deck = editing.create_deck(paper, ["Aim", "End"], "deckwriter")
    slide = deck.slides.first()

    def send(**fields):
        return researcher.post(f"/slides/{deck.pk}/change/", {"slide": slide.pk} | fields, follow=True)

    send(do="edit", title="Goal", bullet=["<b>One</b>"], figure="Figure 1", **{"seen-title": "Aim"})
    assert "Deleted slides (1)" in send(do="delete").text
    page = send(do="edit", title="Purpose", bullet=["Two\0"], **{"seen-title": "Aim"}).text
    assert sorted(lines(slide)) == ["<b>One</b>", "Two"]
    assert (slide.title, slide.figure) == ("Purpose / Goal", "Figure 1")
    assert list(deck.slides.shown().values_list("position", "title")) == [(1, slide.title), (2, "End")]
    assert "<b>One" not in page
    refused = send(do="edit", title="x" * 201)
    assert (refused.status_code, "up to 200 characters" in refused.text) == (400, True)


def test_a_deck_holds_its_paper_until_it_is_deleted(paper):
    deck = editing.create_deck(paper, ["Aim"], "deckwriter")
    assert users_of(paper) == ["slide decks"]
    with pytest.raises(Refusal, match="A deck was made"):
        delete_corpus(paper.corpus)
    editing.delete_deck(deck)
    delete_corpus(paper.corpus)


@pytest.fixture
def slides(paper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("d2s_eval.management.common.migrate", lambda: None)
    monkeypatch.setattr("d2s_eval.readers.isolation.read_isolated", read_document)
    return lambda arguments: call_command("slides", *arguments.split())


def test_the_command_takes_a_file_or_a_key_and_stores_no_deck(slides, tmp_path):
    (tmp_path / "new.pdf").write_bytes(paper_pdf("Tagging"))
    (tmp_path / "titles.txt").write_text("1. Shapes\n2. Shapes\n")
    slides("new.pdf -o first.pptx")
    assert titles_in("first.pptx") == ["A Study of Tagging", "Motivation", "Results", "Conclusion"]
    slides("parsing --titles titles.txt --template first.pptx -o second.pptx")
    _, one, other = Presentation("second.pptx").slides
    assert "Drafted by deckwriter-deck" in one.notes_slide.notes_text_frame.text
    assert [shape.name for slide in (one, other) for shape in slide.shapes].count("Figure 1") == 1
    assert not Deck.objects.exists()


def test_the_command_refuses_before_it_writes(slides, tmp_path):
    (tmp_path / "look.pptx").write_bytes(b"mine")
    for arguments, cause in [
        ("parsing --template look.pptx -o ./look.pptx", "is an input"),
        ("parsing -o notes.txt", "ends in .pptx"),
        ("absent.pdf -o a.pptx", "neither a file nor the key"),
        ("parsing --system nobody -o a.pptx", "not a system"),
    ]:
        with pytest.raises(Refusal, match=cause):
            slides(arguments)
    assert [path.read_bytes() for path in tmp_path.glob("*.pptx")] == [b"mine"]
