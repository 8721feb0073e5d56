import random
from dataclasses import replace

import pytest
import torch

from d2s_eval.engine.deckwriter.ranker import Forecast
from d2s_eval.engine.deckwriter.reading import Reading
from d2s_eval.engine.deckwriter.selection import Menu, fill
from d2s_eval.engine.systems import Request, default_settings, load_writer
from d2s_eval.engine.training import run
from d2s_eval.engine.training.recipes import recipe_for
from d2s_eval.readers.documents import AuthorSlide, Paper, Section, Talk


def sentences(rng, count):
    words = ["".join(rng.choices("bcdfghklmp", k=6)) for _ in range(4 * count)]
    return tuple("The {} {} is {} {}.".format(*words[at : at + 4]) for at in range(0, len(words), 4))


def talk(seed):
    """Each slide copies a section that its title does not name."""
    rng = random.Random(seed)
    sections = [Section("", heading, sentences(rng, 3)) for heading in ("xx", "yy", "zz")]
    deck = tuple(
        AuthorSlide(title, title, sections[at].sentences, (1,)) for title, at in (("Outlook", 2), ("Why?", 0))
    )
    return Talk(Paper(str(seed), "", "", tuple(sections)), "", deck)


@pytest.fixture
def write(tmp_path):
    def write(system, requests, settings=()):
        writer = load_writer(default_settings(system) | dict(settings), cache_dir=tmp_path)
        return [draft for _, draft in sorted(writer.write(requests), key=lambda each: each[0])]

    return write


@pytest.fixture
def long_paper():
    rng = random.Random(0)
    sections = [
        Section("", name, tuple(f"Thus, t{each[1:]}" for each in sentences(rng, 12))) for name in "AB"
    ]
    return Paper("p", "Moss", "", tuple(sections))


def test_it_learns_where_a_title_draws_from_and_both_modes_use_the_weights(write, tmp_path):
    recipe = replace(recipe_for("deckwriter", "light"), epochs=12, batch_size=4)
    splits = list(map(talk, range(12))), [talk(12)]
    record = run.train(
        default_settings("deckwriter"), recipe, *splits, folder=tmp_path / "run", cache_dir=tmp_path
    )
    new = talk(13)
    requests = [Request(new.paper, slide.title, deck_titles=("Outlook", "Why?")) for slide in new.deck]
    for system in ("deckwriter", "deckwriter-deck"):
        drafts = write(system, requests, record["settings"])
        for draft, slide in zip(drafts, new.deck, strict=True):
            assert set(slide.lines) <= set(draft.text.split("\n"))


def test_each_line_names_the_sentence_and_section_that_it_came_from(write, long_paper):
    [draft] = write("deckwriter", [Request(long_paper, "B")])
    headings = {each: section.heading for section in long_paper.sections for each in section.sentences}
    sources = [f"Thus, t{line[1:]}" for line in draft.text.split("\n")]
    assert draft.provenance["evidence"] == [{"text": each, "heading": headings[each]} for each in sources]


def test_a_deck_uses_no_sentence_twice_whatever_the_batching(write, long_paper):
    titles = ("A", "B", "A", "Moss")
    requests = [Request(long_paper, title, "", titles, place) for place, title in enumerate(titles)]
    together = write("deckwriter-deck", requests)
    lines = [line for draft in together for line in draft.text.split("\n")]
    assert len(lines) == len(set(lines)) >= 12
    assert together == [write("deckwriter-deck", [request])[0] for request in requests]


def test_the_plain_mode_ignores_the_deck(write, long_paper):
    alone, in_deck = write(
        "deckwriter", [Request(long_paper, "A"), Request(long_paper, "A", "", ("A", "A"), 1)]
    )
    assert alone == in_deck


@pytest.mark.parametrize(
    ("sections", "text"),
    [
        ((Section("", "", ("苔は日陰で育つ。",)),), "苔は日陰で育つ。"),
        ((Section("", "", ("...",)),), "..."),
        ((), "Moss"),
    ],
)
def test_a_paper_with_no_english_sentence_still_fills_every_slide(write, sections, text):
    requests = [Request(Paper("p", "Moss", "", sections), title, "", ("A", "B")) for title in "AB"]
    assert [draft.text for draft in write("deckwriter-deck", requests)] == [text, text]


def chosen(texts, expected):
    """The slide for a ranker that is sure of these words."""
    reading = Reading(Paper("p", "", "", (Section("", "", texts),)), lambda each: torch.ones(len(each), 2))
    present = torch.where(reading.vocabulary.counts(" ".join(expected)) > 0, 9.0, -9.0)
    menu = Menu(reading)
    [bullets] = fill(
        menu, [Forecast(torch.arange(len(reading.sources)), present, torch.full_like(present, -9))]
    )
    return [menu.texts[each] for each in bullets]


@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_slide_is_as_long_as_what_is_expected_of_it(count):
    texts = sentences(random.Random(0), 9)
    assert chosen(texts, texts[2 : 2 + count]) == list(texts[2 : 2 + count])


def test_a_slide_does_not_say_one_thing_twice():
    texts = (
        "Green moss can cool brick walls.",
        "Brick walls are cooled by green moss.",
        "Yield is highest in spring.",
    )
    assert chosen(texts, texts) in ([texts[0], texts[2]], [texts[1], texts[2]])
