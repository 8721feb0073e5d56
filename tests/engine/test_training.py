import json
import random
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

from d2s_eval.engine import int8
from d2s_eval.engine.bart import stock_bart
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.shipped import weights_path
from d2s_eval.engine.systems import RETRIEVER, Request, default_retriever, default_settings, load_writer
from d2s_eval.engine.trained import TrainedWeights
from d2s_eval.engine.training import run
from d2s_eval.engine.training.oracle import greedy_oracle
from d2s_eval.engine.training.recipes import RECIPE_NAMES, recipe_for
from d2s_eval.engine.training.tuning import DecoderAdapters
from d2s_eval.readers.documents import AuthorSlide, Figure, Paper, Section, Talk
from tests.tiny_models import save_checkpoint, tiny_bart

KINDS_OF_MODEL = [RETRIEVER, "bartkeyword", "bertsummext"]


def talks(seed, count):
    """Talks whose slides copy the one sentence that holds the title's word."""
    rng = random.Random(seed)
    for key in range(count):
        words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(36)]
        sentences = tuple(" ".join(words[start : start + 3]) for start in range(0, 36, 3))
        deck = tuple(AuthorSlide(line, line.split()[1], (line,), (1,)) for line in sentences)
        yield Talk(Paper(str(key), "", "", (Section("1", "All", sentences),)), "", deck)


@pytest.fixture
def train(tmp_path):
    """Gives the trained model's settings, and the record."""

    def train(model, splits, recipe="light", folder="run", changes=(), **options):
        settings = default_retriever() if model == RETRIEVER else default_settings(model)
        recipe = replace(recipe_for(model, recipe), **{"base_model": ""} | dict(changes))
        record = run.train(settings, recipe, *splits, folder=tmp_path / folder, cache_dir=tmp_path, **options)
        return settings | record["settings"], json.loads(json.dumps(record))

    return train


def test_the_oracle_takes_what_adds_to_the_match_and_then_stops():
    sentences = ["Moss likes shade.", "Cars are fast.", "Moss likes shade a lot.", "Rain helps too."]
    assert greedy_oracle(sentences, "moss likes shade\nrain helps", 3) == [0, 3]
    assert greedy_oracle(sentences, "moss likes shade\nrain helps", 1) == [0]
    assert greedy_oracle(sentences, "nothing shared", 3) == []


def test_bertsummext_learns_to_pick_for_titles_it_has_not_seen(train, tmp_path):
    settings, _ = train("bertsummext", (list(talks(0, 20)), list(talks(1, 2))), changes={"epochs": 12})
    [talk] = talks(2, 1)
    drafts = load_writer(settings | {"sentences": 1}, cache_dir=tmp_path).write(
        [Request(talk.paper, slide.title) for slide in talk.deck]
    )
    assert [draft.text for _, draft in drafts] == [slide.lines[0] for slide in talk.deck]


def test_the_retriever_learns_where_a_title_draws_from_and_what_it_shows(train, tmp_path):
    def talk(seed):
        rng = random.Random(seed)
        texts = ["".join(rng.choices("abcdefghij", k=9)) for _ in range(3)]
        sections = tuple(
            Section("", heading, (text,)) for heading, text in zip(("xx", "yy", "zz"), texts, strict=True)
        )
        figures = (Figure("f", f"Figure 1: {texts[1]}"), Figure("t", f"Table 1: {texts[1]}"))
        deck = (
            AuthorSlide("1", "xx", (texts[2],), (1,), ("t",)),
            AuthorSlide("2", "zz", (texts[0],), (2,), ("f",)),
        )
        return Talk(Paper(str(seed), "", "", sections, figures), "", deck)

    splits = list(map(talk, range(20))), [talk(20), talk(21)]
    settings, _ = train(RETRIEVER, splits, changes={"learning_rate": 0.03, "batch_size": 8})
    retriever = Retriever(settings, Runtime.fastest(), tmp_path)
    requests = [Request(talk(22).paper, title) for title in ("xx", "zz")]
    assert [retriever.retrieve(each).hits[0].passage.heading for each in requests] == ["zz", "xx"]
    assert [retriever.rank_figures(each)[0].name for each in requests] == ["t", "f"]


@torch.no_grad()
def teachable_bart():
    """The usual tiny BART bans the <s> that opens every target, and is so noisy that learning is left to luck."""
    bart = tiny_bart()
    bart.final_logits_bias.zero_()
    bart.config.dropout = 0
    for weight in bart.model.decoder.layers.parameters():
        if weight.dim() == 2:
            weight *= 0.1
    return bart


@pytest.mark.parametrize(("recipe", "has_vnni"), [("light", True), ("light", False), ("paper", True)])
def test_bart_learns_to_write_what_every_slide_says(train, tmp_path, monkeypatch, recipe, has_vnni):
    if not has_vnni:
        monkeypatch.setattr(int8, "safe_weight_bits", lambda: 7)
        monkeypatch.setattr(Runtime, "has_bfloat16", False)
    base_model = save_checkpoint(teachable_bart(), tmp_path / "bart")["model"]
    [talk] = talks(0, 1)
    talk = replace(talk, deck=tuple(replace(slide, lines=("a b",)) for slide in talk.deck[:4]))
    changes = {"epochs": 30, "learning_rate": 0.01, "checks_per_epoch": 1, "base_model": base_model}

    settings, record = train("bartkeyword", ([talk], [talk]), recipe, changes=changes)

    settings["decoding"] |= {"min_length": 0, "num_beams": 1}
    [(_, draft)] = load_writer(settings, cache_dir=tmp_path).write([Request(talk.paper, "New")])
    assert record["best"]["val_loss"] < 0.15  # So that rounding cannot tip a token.
    assert (draft.text, settings["new_tokens"]) == ("a b", {"light": 0, "paper": 2}[recipe])


def test_merged_adapters_compute_what_peft_does(tmp_path, monkeypatch):
    monkeypatch.setattr(Runtime, "has_bfloat16", False)
    checkpoint = Checkpoint.named_in(default_settings("bartsumm"))
    tuning = DecoderAdapters(checkpoint, Runtime(torch.device("cpu"), "float32"), tmp_path)
    for weight in tuning.model.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.05)
    save_file(tuning.weights(), tmp_path / "adapters")
    inputs = {"encoder_outputs": (torch.randn(1, 7, 32),), "decoder_input_ids": torch.tensor([[2, 0, 9, 20]])}

    merged = stock_bart(checkpoint, weights=TrainedWeights("", tmp_path / "adapters"))(**inputs).logits
    torch.testing.assert_close(merged, tuning.model(**inputs).logits, atol=0.02, rtol=0)
    assert (merged - stock_bart(checkpoint)(**inputs).logits).abs().max() > 1


@pytest.mark.parametrize("recipe", RECIPE_NAMES)
@pytest.mark.parametrize("model", KINDS_OF_MODEL)
def test_a_stopped_training_ends_as_an_unbroken_one_and_its_seed_decides(train, tmp_path, model, recipe):
    splits, changes = (
        (list(talks(0, 1)), list(talks(1, 1))),
        {"epochs": 3, "batch_size": 6, "checks_per_epoch": 1},
    )

    def stop_in_the_second_epoch(done, total):
        if done == 2 + 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(model, splits, recipe, changes=changes, progress=stop_in_the_second_epoch)
    steps = []
    settings, resumed = train(
        model, splits, recipe, changes=changes, progress=lambda *step: steps.append(step)
    )

    assert steps == [(done, 8) for done in (1, 2, 5, 6, 7, 8)]
    assert resumed == train(model, splits, recipe, "unbroken", changes)[1]
    assert settings != train(model, splits, recipe, "reseeded", changes, seed=1)[0]
    names = load_file(weights_path(settings["weights_sha256"], tmp_path))
    assert any(name.startswith("base.") for name in names) == (recipe == "paper")


def test_the_weights_kept_are_those_with_the_lowest_val_loss(train, tmp_path):
    kept = {}

    def note(curve):
        [kept[curve[-1]["step"]]] = (path.read_bytes() for path in (tmp_path / "run").glob("*.safetensors"))

    [talk] = talks(0, 1)
    contrary = tuple(
        replace(one, lines=other.lines) for one, other in zip(talk.deck, talk.deck[::-1], strict=True)
    )
    splits = [talk], [replace(talk, deck=contrary)]
    settings, record = train(RETRIEVER, splits, changes={"learning_rate": 0.1}, checked=note)
    best, last = record["best"], record["curve"][-1]
    assert best["val_loss"] == min(check["val_loss"] for check in record["curve"]) < last["val_loss"]
    assert weights_path(settings["weights_sha256"], tmp_path).read_bytes() == kept[best["step"]]


@pytest.mark.parametrize("model", [RETRIEVER, "bertsummext"])
def test_a_tuned_base_is_the_one_that_runs(train, tmp_path, paper, model):
    settings, _ = train(model, (list(talks(0, 1)), list(talks(1, 1))), "paper", changes={"epochs": 1})
    weights = TrainedWeights.named_in(settings, tmp_path)
    tuned, pretrained = (load_encoder(settings, Runtime.fastest().exact(), each) for each in (weights, None))
    assert not tuned.encode(["moss"]).equal(pretrained.encode(["moss"]))


@pytest.mark.parametrize("split", [0, 1])
def test_a_split_with_no_written_slide_is_refused(train, paper, split):
    splits = [list(talks(0, 1)), list(talks(1, 1))]
    splits[split] = [Talk(paper, "", (AuthorSlide("0", "Picture", (" ",), (1,)),))]
    with pytest.raises(ValueError, match=f"The {('train', 'val')[split]} split has no slides with text"):
        train("bertsummext", splits)
