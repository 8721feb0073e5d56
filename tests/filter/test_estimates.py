"""Scoring from estimated cosines gives the verdicts of exact ones."""

import numpy as np
import pytest

from d2s_eval.engine.embedder import MINILM, Embedder
from d2s_eval.engine.metrics.pairwise import rouge_scores
from d2s_eval.filter.examples import THRESHOLD
from d2s_eval.filter.features import IS_COSINE, default_features
from d2s_eval.filter.matching import own_scores
from d2s_eval.filter.model import COSINE_MARGIN, load
from d2s_eval.filter.shipped import shipped_model
from tests import word_vectors


@pytest.mark.parametrize("error", [-COSINE_MARGIN, COSINE_MARGIN])
def test_errors_within_the_margin_change_no_verdict_and_few_lines_are_done_twice(monkeypatch, error):
    shipped, draw = load(shipped_model()), np.random.default_rng(0)
    exact = shipped.rows.features[draw.integers(len(shipped.rows.features), size=2000)]
    exact += draw.normal(0, 0.05, exact.shape) * IS_COSINE
    estimates, done_twice = exact + 0.99 * error * IS_COSINE, []

    def features(lines, sentences, embedder):
        assert [(line,) for line in lines] == sentences
        done_twice.extend(lines if embedder.is_exact else [])
        return (exact if embedder.is_exact else estimates)[list(map(int, lines))]

    monkeypatch.setattr("d2s_eval.filter.model.default_features", features)
    lines = list(map(str, range(len(exact))))
    verdicts = np.array(shipped.score_matched(lines, [(line,) for line in lines])) >= THRESHOLD
    assert verdicts.tolist() == (shipped.forest.predict(exact) >= THRESHOLD).tolist()
    assert (verdicts != (shipped.forest.predict(estimates) >= THRESHOLD)).any()
    assert len(done_twice) < len(lines) / 5


def test_a_line_has_the_same_features_among_others_as_alone(examples, monkeypatch):
    monkeypatch.setattr(Embedder, "embed", word_vectors.embed)
    lines = [*(example.line for example in examples), "no match"]
    sentences = [*(example.sentences * 2 for example in examples), ()]
    together = zip(own_scores(lines, sentences), default_features(lines, sentences, MINILM), strict=True)
    for line, own, (scores, row) in zip(lines, sentences, together, strict=True):
        np.testing.assert_array_equal(scores, rouge_scores([line], own)[0])
        np.testing.assert_array_equal(row, default_features([line], [own], MINILM)[0])
