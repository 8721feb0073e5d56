"""Slides a second: the engine against stock transformers `generate`, with the same weights and inputs.

    python -m benchmarks.generation --sciduet PATH     # real weights, on titles from the val split
    python -m benchmarks.generation --random-weights   # needs only torch and transformers

The stock side runs in float32 on a CPU and in bfloat16 on CUDA; the best of its batch sizes counts.
"""

import argparse
import os
import random
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any, cast

from d2s_eval import engine  # noqa: F401  It sets how torch's threads wait, for both sides, and so must come before torch.

# isort: split
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BartConfig, BartForConditionalGeneration

from d2s_eval.engine.bart import Bart, stock_bart
from d2s_eval.engine.beam_search import Decoding, batch_size, beam_search
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import BartSettings
from d2s_eval.engine.systems import Request, default_settings
from d2s_eval.engine.trained import TrainedWeights
from d2s_eval.engine.training.loop import descend
from d2s_eval.engine.training.recipes import recipe_for
from d2s_eval.engine.training.tuning import FullTuning

Tokens = list[list[int]]
Generate = Callable[[Tokens], Tokens]

SETTINGS = cast(BartSettings, default_settings("bartkeyword"))
DECODING = Decoding(**SETTINGS["decoding"])
START, PAD, END = 0, 1, 2
COMPARED = 32  # The most slides to compare with stock float32.


class ValSlides:
    """A seeded sample of SciDuet's val split. Its imports are late, since a bare GPU host lacks them."""

    def __init__(self, sciduet: Path, count: int, runtime: Runtime) -> None:
        from d2s_eval.engine.abstractive import Format
        from d2s_eval.engine.retrieval import Retriever
        from d2s_eval.readers.sciduet import read_sciduet

        talks = [talk for talk in read_sciduet(sciduet) if talk.split == "val"]
        slides = [(talk.paper, slide) for talk in talks for slide in talk.deck if slide.lines]
        sample = random.Random(0).sample(slides, len(slides))[:count]
        self._format = Format(SETTINGS)
        self._references = ["\n".join(slide.lines) for _, slide in sample]
        with TemporaryDirectory() as cache:
            retriever = Retriever(SETTINGS["retriever"], runtime, Path(cache))
            self.sources = [
                self._format.source(retriever.retrieve(Request(paper, one.title))) for paper, one in sample
            ]

    def report_rouge(self, label: str, outputs: Tokens, expected: Tokens) -> None:
        from d2s_eval.engine.metrics.rouge import paper_rouge

        ours, theirs = (
            [
                100 * paper_rouge(self._format.text(tokens), text).rouge1.f
                for tokens, text in zip(side, self._references, strict=False)
            ]
            for side in (outputs[: len(expected)], expected)
        )
        error = stdev(a - b for a, b in zip(ours, theirs, strict=True)) / len(ours) ** 0.5
        print(
            f"{label:<16} ROUGE-1 F {mean(ours):.2f}, float32 {mean(theirs):.2f} (SE of the gap {error:.2f})"
        )


def random_inputs(count: int) -> Tokens:
    rng = random.Random(0)
    return [
        [START, *rng.choices(range(4, 50000), k=min(1022, rng.randrange(700, 1400))), END]
        for _ in range(count)
    ]


def stock_generate(model: Any, sources: Tokens) -> Tokens:
    rows = [torch.tensor(source) for source in sources]
    tokens = pad_sequence(rows, batch_first=True, padding_value=PAD).to(model.device)
    outputs = model.generate(
        tokens,
        attention_mask=tokens != PAD,
        early_stopping=True,
        forced_bos_token_id=START,
        **asdict(DECODING),
    )
    return [output[: output.index(END, 1) + 1] for output in outputs.tolist()]


def measure(label: str, generate: Generate, sources: Tokens, size: int) -> tuple[float, Tokens]:
    began = time.perf_counter()
    batches = [generate(sources[start : start + size]) for start in range(0, len(sources), size)]
    rate = len(sources) / (time.perf_counter() - began)
    print(f"{label:<16} batch {size:>3}: {rate:8.3f} slides/s ({1 / rate:.3f} s a slide)", flush=True)
    return rate, [output for batch in batches for output in batch]


def report_agreement(label: str, outputs: Tokens, expected: Tokens) -> None:
    pairs = list(zip(outputs[: len(expected)], expected, strict=True))
    shared = mean(2 * (Counter(a) & Counter(b)).total() / (len(a) + len(b)) for a, b in pairs)
    same = sum(a == b for a, b in pairs)
    print(f"{label:<16} against float32: {same} of {len(pairs)} identical, token overlap F {shared:.2f}")


def time_training(model: Any, runtime: Runtime, sources: Tokens, steps: int) -> None:
    """Time the paper recipe on one batch. Each target is its source's start, so the loss must fall."""
    recipe, tuning = recipe_for("bartkeyword", "paper"), FullTuning(model.train(), runtime)
    optimizer = torch.optim.AdamW(model.parameters(), recipe.learning_rate)
    batch = [(source, [*source[:63], END]) for source in sources[: recipe.batch_size]]
    first = descend(tuning.loss(batch), optimizer)  # Claims the optimizer's memory.
    began = time.perf_counter()
    losses = [descend(tuning.loss(batch), optimizer) for _ in range(steps)]
    seconds = (time.perf_counter() - began) / steps
    print(f"Paper recipe, batch {len(batch)}: {seconds:.2f} s a step, loss {first:.2f} to {losses[-1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument("--sciduet", type=Path, help="a clone of IBM/document2slides")
    weights.add_argument("--random-weights", action="store_true", help="random weights of the real shape")
    parser.add_argument("--device", help="default: CUDA if there is one")
    parser.add_argument("--slides", type=int, help="default: 16 on a CPU, 256 on CUDA")
    parser.add_argument("--training-steps", type=int, help="default: 0 on a CPU, 20 on CUDA")
    parser.add_argument("--no-stock", action="store_true", help="compare with the engine's own float32 only")
    parser.add_argument("--stock-batches", type=int, nargs="+", help="default: 1 on a CPU, 32 to 128 on CUDA")
    options = parser.parse_args()

    runtime = Runtime.fastest(options.device)
    on_cuda = runtime.device.type == "cuda"
    count = options.slides or (256 if on_cuda else 16)
    stock_sizes = options.stock_batches or ([32, 64, 128] if on_cuda else [1])
    if options.random_weights:
        torch.manual_seed(0)
        model: Any = BartForConditionalGeneration(BartConfig(vocab_size=50264))  # bart-large-cnn's shape.
        slides, sources = None, random_inputs(count)
    else:
        model = stock_bart(Checkpoint.named_in(SETTINGS), weights=TrainedWeights.named_in(SETTINGS, Path()))
        slides = ValSlides(options.sciduet, count, runtime)
        sources = slides.sources
    model.eval().to(runtime.device)

    hardware = torch.cuda.get_device_name() if on_cuda else f"{torch.get_num_threads()} CPU threads"
    print(f"{hardware}, load {os.getloadavg()[0]:.1f}, {runtime.provenance()['libraries']}")
    print(f"{count} slides of {mean(map(len, sources)):.0f} tokens on average, {DECODING}")

    def timed(label: str, generate: Generate, inputs: Tokens, size: int) -> tuple[float, Tokens]:
        if on_cuda:
            torch.cuda.empty_cache()
            generate(inputs[:size])  # The first call of each shape chooses kernels and claims memory.
        return measure(label, generate, inputs, size)

    def time_stock(dtype: torch.dtype, inputs: Tokens, sizes: list[int]) -> tuple[float, Tokens]:
        generate = partial(stock_generate, deepcopy(model).to(dtype))
        return max(timed(f"stock {dtype}".replace("torch.", ""), generate, inputs, size) for size in sizes)

    def time_engine(runtime: Runtime, inputs: Tokens) -> tuple[float, Tokens]:
        bart = Bart(deepcopy(model), runtime)
        generate = partial(beam_search, bart, decoding=DECODING)
        return timed(f"engine {runtime.precision}", generate, inputs, min(len(inputs), batch_size(bart)))

    fast = f"engine {runtime.precision}"
    rate, outputs = time_engine(runtime, sources)
    _, exact_outputs = time_engine(runtime.exact(), sources if options.no_stock else sources[:COMPARED])
    expected = exact_outputs
    if not options.no_stock:
        stock_rate, stock_outputs = time_stock(
            torch.bfloat16 if on_cuda else torch.float32, sources, stock_sizes
        )
        expected = (
            time_stock(torch.float32, sources[:COMPARED], [8])[1] if on_cuda else stock_outputs[:COMPARED]
        )
        print(f"Ratio: {rate / stock_rate:.1f}x")
        report_agreement("engine float32", exact_outputs, expected)
        if on_cuda:
            report_agreement("stock bfloat16", stock_outputs, expected)
    report_agreement(fast, outputs, expected)
    if slides:
        slides.report_rouge(fast, outputs, expected)
    default_steps = 20 if on_cuda else 0
    if steps := default_steps if options.training_steps is None else options.training_steps:
        time_training(model, runtime, sources, steps)


if __name__ == "__main__":
    main()
