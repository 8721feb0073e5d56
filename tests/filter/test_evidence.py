import subprocess
import sys

import numpy as np

from d2s_eval.engine.evidence import Evidence, find_evidence
from d2s_eval.engine.words import paper_sentences, shared_spans
from d2s_eval.readers.documents import Figure, Paper, Section

PAPER = Paper(
    "moss",
    "Growing Moss",
    "We grow moss. It thrives in shade.",
    (Section("1", "Care", ("Moss needs rain.", "We grow moss.", "", "Lamps are dear.")),),
    (Figure("1", "Figure 1: Moss. A roof."),),
)


class Synonyms:
    def embed(self, texts):
        return np.array([[1.0, 0] if "Lamps" in text or "Lighting" in text else [0, 1.0] for text in texts])


def test_rare_words_count_most_and_a_repeated_sentence_is_shown_once():
    [found] = find_evidence(PAPER, ["Shaded moss"], None)
    assert [evidence.index for evidence in found] == [1, 0, 2, 6]
    assert all(paper_sentences(PAPER)[evidence.index] == evidence.text for evidence in found)


def test_meaning_finds_what_shares_no_word():
    assert find_evidence(PAPER, ["Lighting costs"], None) == [[]]
    assert find_evidence(PAPER, ["Lighting and rain"], Synonyms(), count=2) == [
        [Evidence(2, "Moss needs rain.", True, False), Evidence(5, "Lamps are dear.", False, True)]
    ]


def test_a_real_embedder_finds_a_copied_sentence(embedder):
    [[best]] = find_evidence(PAPER, ["Moss needs rain."], embedder, count=1)
    assert best == Evidence(2, "Moss needs rain.", True, True)
    assert find_evidence(PAPER, [], embedder) == []
    assert find_evidence(Paper("empty", "", "", ()), ["Moss"], embedder) == [[]]


def test_shared_words_are_stemmed_and_are_no_stop_words():
    texts = "İ: the ﬁltered Lines of a café", "The café filters a line, then lines."
    marked = [
        [text[start:end] for start, end in spans]
        for text, spans in zip(texts, shared_spans(*texts), strict=True)
    ]
    assert marked == [["ﬁltered", "Lines", "café"], ["café", "filters", "line", "lines"]]


def test_what_pages_need_is_light_and_imports_no_torch():
    code = (
        "import sys, d2s_eval.filter.examples, d2s_eval.engine.words, d2s_eval.filter.report, d2s_eval.filter.shipped;"
        "assert 'numpy' not in sys.modules;"
        "import d2s_eval.engine.evidence, d2s_eval.filter.matching, d2s_eval.filter.figures;"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
