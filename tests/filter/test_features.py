import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.rouge_features import with_rouge_score
from d2s_eval.engine.metrics.pairwise import nine_features, rouge_scores
from d2s_eval.filter.features import DEFAULT_FEATURES, default_features, paper_features
from d2s_eval.filter.matching import best_matches, examples_from, match_sentences
from d2s_eval.filter.shipping import authors_examples
from d2s_eval.readers.documents import Figure, Paper, Section
from d2s_eval.readers.labels import Label, LabelledLine
from d2s_eval.readers.sciduet import read_sciduet

WORDS = [
    "the",
    "run",
    "runs",
    "Running",
    "dying",
    "skies",
    "was",
    "a-b",
    "3.5",
    "İs",
    "naïve",
    "ﬁt",
    "_",
    "\n",
]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)
quick = settings(max_examples=150, derandomize=True, deadline=None)

PAPER = Paper(
    "moss",
    "Growing Moss",
    "We grow moss on walls. It thrives in shade.",
    (Section("1", "Water", ("Nothing here.", "Rain waters\nthe moss daily.", "Lamps help.")),),
    (Figure("1", "Figure 1: A green roof."),),
)


@quick
@given(st.lists(texts, min_size=1, max_size=4), st.lists(texts, max_size=5))
@example([""], [""])
@example(["run the " * 80], ["the runs was " * 70])
def test_the_nine_features_equal_rouge_scores(lines, sentences):
    ours = nine_features(rouge_scores(lines, sentences))
    np.testing.assert_allclose(ours, with_rouge_score(lines, sentences))


@quick
@given(texts, st.lists(texts, max_size=12))
def test_matches_stand_for_the_whole_paper(line, sentences):
    [matches] = best_matches([line], sentences)
    assert len(matches) <= 6
    assert best_matches([line], matches) == [matches]
    np.testing.assert_array_equal(paper_features([line], [matches]), paper_features([line], [sentences]))


def test_the_body_captions_and_whole_abstract_are_matched():
    assert match_sentences(PAPER, ["Watering daily", "green roofs", "walls in shade"]) == [
        ("Rain waters the moss daily.",),
        ("Figure 1: A green roof.",),
        (PAPER.abstract,),
    ]


def test_default_features_of_a_worked_example(embedder):
    line, sentences = "rain waters 3 ferns and", ["Rain waters the moss.", "Unrelated."]
    [row] = default_features([line], [sentences], embedder)
    features = dict(zip(DEFAULT_FEATURES, row, strict=True))
    line_vector, match_vector = embedder.embed([line, sentences[0]])
    expected = {
        "cosine_sentence": line_vector @ match_vector,
        "cosine_centre": line_vector @ match_vector,
        "recall_best": 2 / 4,
        "missing_words": 2,
        "letters_best": len("rainwater"),
        "pieces_best": 7 / 16,
        "symbol_share": 1 / len(line),
        "starts_lower": 1,
        "ends_open": 1,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("paper", [PAPER, Paper("empty", "", "", ())])
def test_lines_that_match_nothing_have_features(paper, embedder):
    lines = ["", "→ ∑", "日本語", "zebra"]
    matches = match_sentences(paper, lines)
    assert all(matches)
    features = default_features(lines, matches, embedder)
    assert np.isfinite(features).all()
    assert not features[:, list(DEFAULT_FEATURES).index("cosine_sentence")].any()


def test_examples_take_the_majority_and_find_missing_sentences_in_the_paper():
    yes, no = Label("", True), Label("", False)
    lines = [
        LabelledLine(2, "moss", "", "Lamps", (yes, yes, no), random=False),
        LabelledLine(3, "moss", "", "A tie", (yes, no)),
        LabelledLine(4, "moss", "", "Rain", (no,), sentences=("Its own.",)),
        LabelledLine(5, "unknown", "", "Rain", (no,)),
    ]
    assert [(e.line, e.label, e.sentences, e.random) for e in examples_from(lines, {"moss": PAPER})] == [
        ("Lamps", True, ("Lamps help.",), False),
        ("Rain", False, ("Its own.",), True),
        ("Rain", False, (), True),
    ]


def test_the_authors_matches_give_nearly_the_features_of_their_whole_papers(shared):
    papers = {talk.paper.key: talk.paper for talk in read_sciduet(shared / "sciduet")}
    released = [e for e in authors_examples(shared / "sciduet") if e.group in papers]
    assert len(released) == 79
    lines = [e.line for e in released]
    trained = paper_features(lines, [e.sentences for e in released])
    applied = paper_features(lines, [match_sentences(papers[e.group], [e.line])[0] for e in released])
    assert (abs(trained.mean(axis=0) - applied.mean(axis=0)) < 0.15 * applied.std(axis=0)).all()
