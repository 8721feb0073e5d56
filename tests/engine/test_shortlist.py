"""bertsummext gives BERT only the sentences that it must."""

import pytest

from d2s_eval.engine.encoder import Encoder, load_encoder
from d2s_eval.engine.extractive import pick_sentences
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.sentence_scorer import Candidates, SentenceScorer, texts_to_encode
from d2s_eval.engine.systems import Request, default_settings, load_writer
from d2s_eval.engine.trained import TrainedWeights
from d2s_eval.readers.documents import Paper, Section

TOPICS = ("moss", "rain", "lamps", "soil", "wind")
SECTIONS = tuple(Section("1", topic, tuple(f"{topic} {at} grows." for at in range(8))) for topic in TOPICS)
REQUESTS = [Request(Paper("p", "Title", "", SECTIONS), topic) for topic in TOPICS]


@pytest.fixture
def system():
    return default_settings("bertsummext", "bm25")


@pytest.fixture
def encoded(monkeypatch):
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts))
    return seen


def write(writer, requests):
    return [draft.text for _, draft in writer.write(requests)]


def test_bert_reads_the_title_and_the_shortlist_once(system, encoded, tmp_path):
    writer = load_writer(system, cache_dir=tmp_path)
    [text] = write(writer, REQUESTS[:1])
    assert set(text.split("\n")) < set(encoded)
    assert write(writer, REQUESTS[:1]) == [text]
    assert len(encoded) == 1 + system["shortlist"]


def test_a_slide_does_not_depend_on_its_batch_or_on_what_is_kept(system, tmp_path, monkeypatch):
    together = write(load_writer(system, cache_dir=tmp_path), REQUESTS)
    monkeypatch.setattr("d2s_eval.engine.extractive.VECTORS_KEPT", 5)
    writer = load_writer(system, cache_dir=tmp_path)
    assert [text for request in REQUESTS for text in write(writer, [request])] == together


def test_a_version_without_a_shortlist_picks_from_every_sentence(system, tmp_path):
    del system["shortlist"]
    runtime, weights = Runtime.fastest(), TrainedWeights.named_in(system, tmp_path)
    scorer, expected = SentenceScorer.from_weights(weights.head()), []
    for context in map(Retriever(system["retriever"], runtime, tmp_path).retrieve, REQUESTS):
        texts = texts_to_encode([context])
        every = Candidates.of(
            context, dict(zip(texts, load_encoder(system, runtime).encode(texts), strict=True))
        )
        expected.append("\n".join(pick_sentences(every.sentences, scorer([every]), 3)))
    assert write(load_writer(system, cache_dir=tmp_path), REQUESTS) == expected
