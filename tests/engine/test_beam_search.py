"""Our BART and beam search against transformers' `generate`, on a GPU too where there is one."""

import random
from dataclasses import asdict

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from d2s_eval.engine.bart import Bart, Decoder
from d2s_eval.engine.beam_search import Decoding, beam_search
from d2s_eval.engine.runtime import Runtime
from tests.tiny_models import VOCABULARY, tiny_bart

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
START, PAD, END = 0, 1, 2


def sources(seed, count):
    rng = random.Random(seed)
    return [[START, *rng.choices(range(4, len(VOCABULARY)), k=rng.randrange(60)), END] for _ in range(count)]


def model_that_ends(seed):
    """A random model in which some slides end early and others run to the limit."""
    model = tiny_bart(seed)
    model.final_logits_bias[0, END] = 3
    return model


def stock_outputs(model, inputs, decoding):
    tokens = pad_sequence([torch.tensor(source) for source in inputs], batch_first=True, padding_value=PAD)
    outputs = model.generate(
        tokens,
        attention_mask=tokens != PAD,
        early_stopping=True,
        forced_bos_token_id=START,
        forced_eos_token_id=END,
        **asdict(decoding),
    )
    return [output[: output.index(END, 1) + 1] for output in outputs.tolist()]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "decoding",
    [
        Decoding(num_beams=8, no_repeat_ngram_size=3, min_length=12, max_length=30, length_penalty=2.0),
        Decoding(num_beams=3, no_repeat_ngram_size=2, min_length=0, max_length=16, length_penalty=1.0),
        Decoding(num_beams=4, no_repeat_ngram_size=0, min_length=9, max_length=9, length_penalty=0.5),
    ],
)
def test_float32_gives_the_tokens_of_stock_generate(device, seed, decoding):
    inputs = sources(seed, 18)
    expected = stock_outputs(model_that_ends(seed), inputs, decoding)
    bart = Bart(model_that_ends(seed), Runtime(torch.device(device), "float32"))
    assert beam_search(bart, inputs, decoding) == expected


@pytest.mark.parametrize("device", DEVICES)
def test_a_slide_does_not_depend_on_the_others_in_its_batch(device):
    bart = Bart(model_that_ends(0), Runtime(torch.device(device), "float32"))
    decoding, inputs = Decoding(8, 3, 12, 30, 2.0), sources(0, 10)
    together = beam_search(bart, inputs, decoding)
    assert len({len(output) for output in together}) > 2, "slides must leave the batch at different steps"
    assert together == [beam_search(bart, [source], decoding)[0] for source in inputs]


@pytest.mark.parametrize(
    "runtime", [*map(Runtime.fastest, DEVICES), Runtime(torch.device("cpu"), "float16")], ids=str
)
def test_low_precision_stays_close_to_stock_float32(runtime):
    [source], target = sources(5, 1), [END, START, 9, 20, 31, 9]
    expected = tiny_bart()(torch.tensor([source]), decoder_input_ids=torch.tensor([target])).logits[0, :, 4:]

    decoder = Decoder(Bart(tiny_bart(), runtime), [source], beams=1, max_length=len(target))
    steps = torch.tensor(target, device=runtime.device).view(-1, 1, 1)
    logits = torch.cat([decoder.next_logits(token, torch.zeros_like(token))[0, :, 4:] for token in steps])
    assert (logits.cpu() - expected).norm() < 0.1 * expected.norm()
