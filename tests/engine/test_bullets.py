"""Trimming sentences into bullets."""

import random
import re

import pytest

from d2s_eval.engine.deckwriter import sources
from d2s_eval.engine.deckwriter.bullets import bullets_of, bullets_of_caption
from d2s_eval.engine.deckwriter.hyphens import Hyphens
from d2s_eval.engine.deckwriter.sources import sources_of
from d2s_eval.readers.documents import Paper, Section

TRIMMED = {
    "However, moss can grow in shade (Lee et al., 2019; Kim, 2020) .": ["Moss can grow in shade."],
    "Statins reduce cholesterol in adults [3, 5–7].": ["Statins reduce cholesterol in adults."],
    "Table 3 shows that rain improves the yield.": ["Rain improves the yield."],
    "As shown in Fig. 2, mRNA levels are stable (see Section 4).": ["mRNA levels are stable."],
    "In this paper, we also study vitamin D in mice 2 .": ["We study vitamin D in mice."],
    "To address this problem, we water the wall daily.": ["We water the wall daily."],
    "The cause of the growth is thus far unclear.": ["The cause of the growth is thus far unclear."],
    "Watering schedule We water the wall daily.": ["We water the wall daily."],
    "Dense moss can cool a brick wall in summer, which saves power.": [
        "Dense moss can cool a brick wall in summer, which saves power.",
        "Dense moss can cool a brick wall in summer.",
    ],
    "We propose a cheap frame for growing moss on walls.": [
        "We propose a cheap frame for growing moss on walls.",
        "A cheap frame for growing moss on walls.",
    ],
}


@pytest.mark.parametrize(("sentence", "bullets"), TRIMMED.items())
def test_what_ties_a_sentence_to_its_page_is_taken_out(sentence, bullets):
    assert bullets_of(sentence) == bullets


@pytest.mark.parametrize(
    "sentence",
    [
        "Table 3 shows the yield of each wall.",
        "This makes the wall much cooler.",
        "In summer, they are watered twice a day.",
        "We test these ideas on nine walls.",
        "The frame was first described in (Lee, 2019).",
        "Lee and Kim (2019) have grown moss on glass.",
        "We follow the method of Lee et al.",
        "The growth is g = r × t for each wall.",
        "We sum the weights w over all walls.",
        "and the rest of the walls are left dry.",
        "The walls were watered twice (once in the",
        "We thank the gardeners for their help.",
        "We have " + "many tall and " * 12 + "green walls.",
    ],
)
def test_a_sentence_that_cannot_stand_alone_gives_no_bullet(sentence):
    assert bullets_of(sentence) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The tall green walls on the north side of the yard, which face the river, stay damp.",
        "If the wall is dry for more than a week in summer, as it often is, moss dies.",
        "The watering of the tall north walls in summer is mostly done by spraying them.",
        "Moss is useful not only on the walls of old houses, but on roofs.",
        "How much water can we save on a tall north wall by growing moss?",
    ],
)
def test_a_sentence_is_not_cut_before_its_point(sentence):
    assert bullets_of(sentence) == [sentence]


def test_a_caption_gives_its_opening_unless_that_needs_the_picture():
    caption = "Table 2: Yield is highest on north walls. The best is in bold."
    assert bullets_of_caption(caption) == ["Yield is highest on north walls."]
    assert bullets_of_caption("Table 1: Yield of the nine north walls in each month of spring.") == []
    assert bullets_of_caption("Figure 1: Dry walls are red and wet walls are blue.") == []


def test_hyphens_follow_the_papers_usual_spelling():
    text = "Per-formance of a taskoriented, state-ofthe-art re-sign"
    hyphens = Hyphens(f"{text} performance performance task-oriented task-oriented")
    assert hyphens.mend(text) == "Performance of a task-oriented, state-of-the-art re-sign"


def test_a_bullet_is_always_a_part_of_its_sentence_with_its_brackets_closed():
    rng = random.Random(0)
    pieces = [
        "we use",
        "moss is",
        "a wall",
        "in shade",
        ", which is",
        "(Lee, 2019)",
        "(",
        ")",
        ";",
        ":",
        "[3]",
        "Table 1",
        ", and",
        "by using",
    ]
    sentences = [f"We {' '.join(rng.choices(pieces, k=rng.randrange(2, 12)))}." for _ in range(1500)]
    pairs = [(sentence, bullet) for sentence in sentences for bullet in bullets_of(sentence)]
    assert len(pairs) > 100
    for sentence, bullet in pairs:
        remaining = iter(re.findall(r"\w+", sentence.lower()))
        assert all(word in remaining for word in re.findall(r"\w+", bullet.lower()))
        assert bullet.count("(") == bullet.count(")")
        assert not re.search(r"Lee|\[|Table", bullet)


@pytest.mark.parametrize("piece", ["(", "a, ", "We use it; ", "Table 1, ", "[1]", "A ", "x"])
@pytest.mark.parametrize("length", [690, 100_000])
def test_endless_repetition_is_cut_short_before_the_rules_read_it(piece, length, monkeypatch):
    """The rules' patterns backtrack, so their input must be bounded."""
    paper = Paper("p", "Moss", "", (Section("1", "All", (piece * (length // len(piece)) + ".",)),))
    read, tidy = [], sources.tidy
    monkeypatch.setattr(sources, "tidy", lambda text: read.append(text) or tidy(text))
    assert any(source.bullets for source in sources_of(paper))
    assert 600 < max(map(len, read)) <= 700
