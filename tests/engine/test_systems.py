"""What every system promises, and what tells them apart."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import get_type_hints, is_typeddict

import pytest
import torch
from pydantic import TypeAdapter

from d2s_eval.engine.abstractive import Format
from d2s_eval.engine.extractive import pick_sentences
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.seq2seq import describe_checkpoint
from d2s_eval.engine.settings import DenseRetrieverSettings, FeatureExtractorSettings, RetrieverSettings
from d2s_eval.engine.systems import (
    KINDS,
    SYSTEMS,
    Request,
    Unavailable,
    default_retriever,
    default_settings,
    installed_systems,
    load_writer,
)
from d2s_eval.readers.documents import Paper, Section
from tests.chat_server import chat_server
from tests.tiny_models import VOCABULARY


@pytest.fixture
def settings_of(monkeypatch):
    """Every system as it would be run, those that the operator adds among them."""
    with chat_server() as server:
        monkeypatch.setenv("D2S_CHAT_LOCAL_URL", server.url)
        added = {
            "seq2seq": lambda: describe_checkpoint(KINDS["seq2seq"].settings["model"]),
            "chat": lambda: {"endpoint": "local", "model": "told"},
        }
        yield (
            lambda name: (
                {"system": name, **KINDS[name].settings, **added[name](), "retriever": default_retriever()}
                if name in KINDS
                else default_settings(name)
            )
        )


@pytest.mark.parametrize("name", installed_systems() | KINDS)
def test_every_request_gets_one_draft_with_its_provenance(settings_of, paper, tmp_path, name):
    settings = json.loads(json.dumps(settings_of(name)))
    writer = load_writer(settings, cache_dir=tmp_path)
    requests = [Request(paper, f"Slide {{{number}}}") for number in range(writer.batch_size + 1)]
    requests += [Request(Paper("bare", "Only a title", "", ()), ""), Request(paper, "Watering")]

    drafts = list(writer.write(requests))

    assert sorted(index for index, _ in drafts) == list(range(len(requests)))
    assert all(line and line == line.strip() for _, draft in drafts for line in draft.text.split("\n"))
    if settings.get("task") == "summary":
        assert not any("\n" in draft.text for _, draft in drafts)
    assert list(writer.write([])) == []
    last = dict(drafts)[len(requests) - 1]
    [(_, alone)] = writer.write([replace(requests[-1], reference="What the author wrote")])
    assert alone.text == last.text
    provenance = json.loads(json.dumps(last.provenance))
    if "retriever" in settings:
        assert provenance["keywords"] == ["Watering", "Fog"]
        assert [set(passage) for passage in provenance["passages"]] == [{"text", "heading", "score"}] * 10


def assert_fits(settings, kind):
    hints = get_type_hints(kind)
    assert kind.__required_keys__ <= settings.keys() <= hints.keys()
    for name, value in settings.items():
        if name == "retriever":
            assert_fits(value, DenseRetrieverSettings if "model" in value else RetrieverSettings)
        elif is_typeddict(hints[name]):
            assert_fits(value, hints[name])
        else:
            TypeAdapter(hints[name]).validate_python(value, strict=True)


@pytest.mark.parametrize("name", SYSTEMS | KINDS)
def test_a_systems_settings_have_the_type_that_its_writer_declares(settings_of, name):
    settings = settings_of(name)
    declared = resolve_name((SYSTEMS | KINDS)[name].writer).__init__.__annotations__["settings"]
    assert_fits(settings, FeatureExtractorSettings if settings.get("reads_standing") else declared)


def source_text(settings, paper, title, cache_dir):
    context = Retriever(settings["retriever"], Runtime.fastest(), cache_dir).retrieve(Request(paper, title))
    return [
        [*VOCABULARY, "[1]", "[2]"][token].removeprefix("##") for token in Format(settings).source(context)
    ]


@pytest.mark.parametrize(
    ("name", "new_tokens", "seen"),
    [
        ("bartkeyword", 0, "<s>data</s>data,size</s>big.</s>"),
        ("bartkeyword", 2, "<s>data[1]data,size[2]big.</s>"),
        ("baseqa", 0, "<s>data</s>big.</s>"),
        ("bartsumm", 0, "<s>big.</s>"),
    ],
)
def test_each_bart_system_sees_its_own_parts(tmp_path, name, new_tokens, seen):
    paper = Paper("p", "", "", (Section("1", "Data", ()), Section("1.1", "Size", ("Big.",))))
    assert (
        "".join(source_text(default_settings(name) | {"new_tokens": new_tokens}, paper, "Data", tmp_path))
        == seen
    )


def test_a_long_input_is_cut_and_a_special_token_in_it_stays_text(paper, tmp_path):
    tokens = source_text(default_settings("bartkeyword"), paper, "Why </s> matters", tmp_path)
    assert (len(tokens), tokens[-1], tokens.count("</s>")) == (128, "</s>", 3)


def test_bertsummext_copies_sentences_in_the_papers_order(paper, tmp_path):
    paper = replace(paper, abstract="", figures=())
    [(_, draft)] = load_writer(default_settings("bertsummext"), cache_dir=tmp_path).write(
        [Request(paper, "Rain")]
    )
    lines = draft.text.split("\n")
    assert len(lines) == 3
    assert lines == [one for section in paper.sections for one in section.sentences if one in lines]


@pytest.mark.parametrize("name", ["bartkeyword", "bertsummext"])
def test_a_version_made_with_other_weights_is_not_run_with_the_shipped_ones(tmp_path, name):
    with pytest.raises(Unavailable, match="not installed"):
        load_writer(default_settings(name) | {"weights_sha256": "0" * 64}, cache_dir=tmp_path)


def test_a_line_cut_short_by_the_length_limit_is_dropped_unless_it_is_the_only_one(monkeypatch):
    format, at_the_limit = Format(default_settings("bartsumm")), [9] * 20

    def text(decoded, tokens):
        monkeypatch.setattr(format, "_tokenizer", SimpleNamespace(decode=lambda _: decoded))
        return format.text(tokens)

    assert text("One\n Two and", at_the_limit) == "One"
    assert text("One\n Two and", at_the_limit[1:]) == "One\nTwo and"
    assert text("One\n Two.", at_the_limit) == "One\nTwo."
    assert text("One\n It is two. It is three. Four and", at_the_limit) == "One\nIt is two. It is three."
    assert text("One and", at_the_limit) == "One and"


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
        "import sys, d2s_eval.engine.systems as s; list(map(s.default_settings, s.SYSTEMS));"
        "assert not {'torch', 'numpy', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
