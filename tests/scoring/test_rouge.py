"""Our ROUGE, checked against the two libraries that it replaces and the figures published with SciDuet."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scoring import with_rouge, with_rouge_score
from d2s_eval.engine.metrics import words
from d2s_eval.engine.metrics.rouge import google_rouge, paper_rouge

# Few words, so that subsequences tie; and all that a tokenizer or the cutting at full stops can trip on.
PIECES = [
    "a",
    "b",
    "c",
    "Models",
    "modelling",
    "don't",
    "e.g.",
    "3.5",
    "naïve",
    "x-ray",
    "模型",
    ".",
    ". .",
    "...",
    ",",
    "\n",
    "\xa0",
    "",
]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=40).map(
    lambda pieces: "".join(piece + gap for piece, gap in pieces)
)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@seeded
@given(TEXTS, TEXTS)
def test_the_papers_rouge_equals_the_package_it_used(text, reference):
    try:
        expected = with_rouge(text, reference)
    except ValueError:  # It refuses a text with nothing but full stops.
        expected = np.zeros((3, 3))
    np.testing.assert_allclose(paper_rouge(text, reference), expected, atol=1e-7)


@seeded
@given(TEXTS | st.text(), TEXTS)
def test_googles_rouge_equals_rouge_score(text, reference):
    np.testing.assert_allclose(google_rouge(text, reference), with_rouge_score(text, reference))


@pytest.mark.parametrize(
    ("name", "expected"), [("960_BARTKeyword", [29.90, 8.08, 25.72]), ("1051_S1", [31.91, 11.76, 26.98])]
)
def test_the_check_values_of_sciduet(shared, name, expected):
    root = shared / "sciduet"
    deck = json.loads((root / "SciDuet-ACL/slides_w_images.json").read_bytes())[name.split("_")[0]]["slides"]
    with (root / "non-Author-Human-Generated-Slides" / f"{name}.csv").open(
        newline="", encoding="utf-8"
    ) as file:
        pairs = [(row[3], "\n".join(deck[row[0]]["text"])) for row in list(csv.reader(file))[1:]]
    scores = [paper_rouge(*pair) for pair in pairs]
    assert (100 * np.mean(scores, axis=0)[:, 2]).round(2).tolist() == expected
    np.testing.assert_allclose(scores, [with_rouge(*pair) for pair in pairs], atol=1e-7)


def test_a_degenerate_output_reaches_spacy_in_short_runs(monkeypatch):
    """spaCy's time grows with the square of an unbroken run."""
    tokenize, runs = words._tokenizer(), []

    def spy(text):
        runs.extend(map(len, text.split()))
        return tokenize(text)

    monkeypatch.setattr(words, "_tokenizer", lambda: spy)
    assert paper_rouge("!" * 2_000, "Well!").rouge1.recall == 0.5
    assert max(runs) == 500


def test_a_text_too_long_for_the_packages_recursion_is_scored():
    text = " ".join(f"w{number % 700}" for number in range(3_000))
    assert paper_rouge(text, text).rougeL.f == google_rouge(text, text).rougeL.f == 1
