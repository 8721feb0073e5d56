"""bertsummext gives BERT each sentence once."""

import pytest

from d2s_eval.engine.encoder import Encoder
from d2s_eval.engine.systems import Request, default_settings, load_writer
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


def test_bert_reads_each_text_once(system, encoded, tmp_path):
    writer = load_writer(system, cache_dir=tmp_path)
    [text] = write(writer, REQUESTS[:1])
    assert set(text.split("\n")) < set(encoded)
    assert write(writer, REQUESTS[:1]) == [text]
    assert len(encoded) == len(set(encoded)) == 1 + sum(len(section.sentences) for section in SECTIONS)


def test_a_slide_does_not_depend_on_its_batch_or_on_what_is_kept(system, tmp_path, monkeypatch):
    together = write(load_writer(system, cache_dir=tmp_path), REQUESTS)
    monkeypatch.setattr("d2s_eval.engine.extractive.VECTORS_KEPT", 5)
    writer = load_writer(system, cache_dir=tmp_path)
    assert [text for request in REQUESTS for text in write(writer, [request])] == together
