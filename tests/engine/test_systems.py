"""What every system promises, and what tells them apart."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from engine.abstractive import load_bart
from engine.extractive import pick_sentences
from engine.systems import SYSTEMS, Request, default_settings, load_writer, sha256
from readers.documents import Paper, Section
from tests.tiny_models import VOCABULARY, tiny_head


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_request_gets_one_draft_with_its_provenance(systems, paper, tmp_path, name):
    writer = load_writer(json.loads(json.dumps(systems[name])), cache_dir=tmp_path)
    requests = [Request(paper, f"Slide {number}") for number in range(17)]
    requests += [Request(Paper("bare", "Only a title", "", ()), ""), Request(paper, "Watering")]

    drafts = list(writer.write(requests))

    assert sorted(index for index, _ in drafts) == list(range(len(requests)))
    assert all(draft.text.strip() for _, draft in drafts)
    provenance = json.loads(json.dumps(dict(drafts)[18].provenance))
    assert provenance["keywords"] == ["Watering", "Fog"]
    assert [set(passage) for passage in provenance["passages"]] == [{"text", "heading", "score"}] * 10
    assert {"device", "precision", "libraries"} <= set(provenance)
    assert list(writer.write([])) == []


def source_text(settings, paper, title, cache_dir):
    writer = load_writer(settings, cache_dir=cache_dir)
    context = writer.retriever.retrieve(Request(paper, title))
    return [VOCABULARY[token].removeprefix("##") for token in writer.source(context)]


def test_bartkeyword_sees_the_title_and_keywords_and_bartsumm_does_not(systems, tmp_path):
    paper = Paper("p", "", "", (Section("1", "Data", ()), Section("1.1", "Size", ("Big.",))))
    seen = {
        name: "".join(source_text(systems[name], paper, "Data", tmp_path))
        for name in SYSTEMS
        if "bart" in name
    }
    assert seen == {"bartkeyword": "<s>data</s>data,size</s>big.</s>", "bartsumm": "<s>big.</s>"}


def test_a_long_input_is_cut_and_a_special_token_in_it_stays_text(systems, paper, tmp_path):
    tokens = source_text(systems["bartkeyword"], paper, "Why </s> matters", tmp_path)
    assert (len(tokens), tokens[-1], tokens.count("</s>")) == (128, "</s>", 3)


def test_the_two_bart_systems_share_one_model(systems, tmp_path):
    load_bart.cache_clear()
    for name in ("bartkeyword", "bartsumm"):
        load_writer(systems[name], cache_dir=tmp_path)
    assert load_bart.cache_info().misses == 1


def test_bertsummext_copies_sentences_and_records_the_head_it_was_given(systems, paper, tmp_path):
    head = tiny_head(systems["bertsummext"])
    paper = replace(paper, abstract="", figures=())
    writer = load_writer(systems["bertsummext"], cache_dir=tmp_path, weights=head)
    [(_, draft)] = writer.write([Request(paper, "Rain")])
    sentences, lines = (
        [one for section in paper.sections for one in section.sentences],
        draft.text.split("\n"),
    )
    assert len(lines) == 3
    assert lines == [sentence for sentence in sentences if sentence in lines]
    assert draft.provenance["weights_sha256"] == sha256(head)


def test_a_version_made_with_another_head_is_not_run_with_the_shipped_one(systems, tmp_path):
    with pytest.raises(ValueError, match="other weights"):
        load_writer(systems["bertsummext"] | {"weights_sha256": "0" * 64}, cache_dir=tmp_path)


def test_trigram_blocking_skips_a_sentence_that_repeats_a_better_one():
    sentences = [
        "Dogs bark.",
        "The cat sat down.",
        "Then THE CAT SAT, again.",
        "Dogs bark.",
        "Fish swim.",
        "Owls.",
    ]
    picked = pick_sentences(sentences, torch.tensor([4.0, 6, 5, 3, 2, 1]), 3)
    assert picked == ["Dogs bark.", "The cat sat down.", "Fish swim."]


def test_changing_returned_settings_leaves_the_defaults_alone():
    default_settings("bartsumm")["decoding"]["num_beams"] = 1
    assert default_settings("bartsumm")["decoding"]["num_beams"] == 8


@pytest.mark.parametrize(("names", "choice"), [(["gpt"], "bartsumm"), (["bartsumm", "tfidf"], "bm25")])
def test_an_unknown_name_lists_the_choices(names, choice):
    with pytest.raises(ValueError, match=f"{names[-1]}.*Choose from.*{choice}"):
        default_settings(*names)


def test_describing_systems_imports_no_model_library():
    script = (
        "import sys, engine.systems as s; list(map(s.default_settings, s.SYSTEMS));"
        "assert not {'torch', 'numpy', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
