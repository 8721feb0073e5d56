from dataclasses import replace
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer
from transformers import BertModel

from d2s_eval.engine.encoder import Encoder
from d2s_eval.engine.passages import cut_passages
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.systems import RETRIEVERS, Request, default_retriever
from d2s_eval.readers.documents import Figure, Paper, Section


@pytest.fixture
def retriever(tmp_path):
    def build(method):
        return Retriever(default_retriever(method), Runtime.fastest(), tmp_path)

    return build


def test_passages_keep_every_sentence_and_stay_within_a_section(paper):
    abstract, *body, caption = cut_passages(paper, 4)
    assert (abstract.text, caption.text) == (paper.abstract, paper.figures[0].caption)
    assert [len(passage.sentences) for passage in body] == [4, 4, 1, 4, 4, 4, 2, 4, 4, 4, 3, 3]
    assert [(passage.heading, sentence) for passage in body for sentence in passage.sentences] == [
        (section.heading, sentence) for section in paper.sections for sentence in section.sentences
    ]


@pytest.mark.parametrize(("method", "alpha"), [("dense-mix", 0.75), ("dense-text", 1), ("dense-keyword", 0)])
def test_dense_scores_follow_the_papers_formula(retriever, paper, method, alpha):
    folder = Path(default_retriever()["model"])
    model, tokenizer = BertModel.from_pretrained(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))

    def embed(text):
        mean = model(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].mean(dim=0).detach()
        return mean / mean.norm()

    title = embed("Rain")
    expected = [
        float(alpha * title @ embed(one.text) + (1 - alpha) * title @ embed(one.heading or one.text))
        for one in cut_passages(paper, 4)
    ]
    hits = retriever(method).retrieve(Request(paper, "Rain")).hits
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True)[:10], abs=1e-5)
    assert [hit.score for hit in hits] == pytest.approx([expected[hit.position] for hit in hits], abs=1e-5)


def test_bm25_finds_the_rare_word_and_gives_ties_to_earlier_passages(retriever, paper):
    best, *rest = retriever("bm25").retrieve(Request(paper, "The MIST")).hits
    assert best.passage.heading == "Fog"
    assert [(hit.position, hit.score) for hit in rest] == [(n, 0) for n in (0, 1, 2, 3, 4, 5, 6, 7, 9)]


@pytest.mark.parametrize("method", RETRIEVERS)
@pytest.mark.parametrize("title", ["", "the", "Results"])
@pytest.mark.parametrize(
    ("bare", "found"),
    [
        (Paper("p", "", "", ()), ""),
        (Paper("p", "Only a title", " ", (Section("1", "Empty", ()),)), "Only a title"),
        (Paper("p", "Title", "", (Section("", "", ("No headings.",)),)), "No headings."),
    ],
)
def test_a_paper_with_almost_nothing_still_gives_a_passage(retriever, method, title, bare, found):
    assert [hit.passage.text for hit in retriever(method).retrieve(Request(bare, title)).hits] == [found]


def test_a_paper_is_embedded_once_until_its_text_changes(retriever, paper, monkeypatch):
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    first, second = retriever("dense-mix"), retriever("dense-text")
    for one, title in [(first, "Rain"), (first, "Lamps"), (second, "Rain")]:
        one.retrieve(Request(paper, title))
    assert encoded.count(paper.abstract) == 1

    edited = replace(paper, abstract="Lichen is better.", sections=())
    assert edited.abstract in [hit.passage.text for hit in first.retrieve(Request(edited, "Rain")).hits]


def test_the_oracle_finds_the_closest_sentence_for_each_line_once(retriever, paper):
    request = Request(paper, "Anything", reference="about lamps7\nthrives in shade\nlamps7 again")
    found = [hit.passage.text for hit in retriever("oracle").retrieve(request).hits]
    assert found == ["Remark7 concerns lamps lamps7.", "It thrives in shade."]


def test_untrained_figures_rank_by_their_captions_likeness_to_the_title(retriever, paper):
    figures = tuple(
        Figure(f"Figure {n}", caption) for n, caption in enumerate(["walls", "bricks", "slate"], 1)
    )
    rank = retriever("dense-mix").rank_figures
    assert [rank(Request(replace(paper, figures=figures), one.caption))[0] for one in figures] == list(
        figures
    )
    assert rank(Request(replace(paper, figures=()), "walls")) == []
