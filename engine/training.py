"""Training bertsummext's head on authors' slides, over a frozen BERT."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from engine.encoder import load_encoder
from engine.oracle import greedy_oracle
from engine.retrieval import Retriever
from engine.runtime import Runtime
from engine.sentence_scorer import Candidates, SentenceScorer, texts_to_encode
from engine.systems import Request, Settings
from readers.documents import Slide, Talk

EPOCHS = 12
BATCH_SIZE = 32
LEARNING_RATE = 1e-3


@dataclass(frozen=True)
class Trained:
    weights: bytes  # In the safetensors format.
    metrics: dict[str, Any]


@dataclass(frozen=True)
class Example:
    candidates: Candidates
    labels: Tensor  # 1 for each sentence that the oracle picks.


def train_extractor(
    train: Sequence[Talk],
    val: Sequence[Talk],
    settings: Settings,
    *,
    cache_dir: Path,
    seed: int = 0,
    device: str | None = None,
    progress: Callable[[int, int], None],
) -> Trained:
    """Train a head, and return it as it was after the epoch with the lowest loss on `val`.

    Nearly all the time goes to BERT, whose vectors are kept under `cache_dir` paper by paper, so a killed
    training picks up where it stopped. `progress` gets the steps done and their total.
    """
    for talks, split, purpose in ((train, "train", "to learn from"), (val, "val", "to choose an epoch by")):
        if not any(map(_written_slides, talks)):
            raise ValueError(f"The {split} split has no slides with text {purpose}.")

    steps, total = count(1), len(train) + len(val) + EPOCHS
    runtime = Runtime.fastest(device)

    def advance() -> None:
        progress(next(steps), total)

    train_set, val_set = (
        list(_examples(talks, settings, runtime, cache_dir, advance)) for talks in (train, val)
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        weights, epochs = _fit(train_set, val_set, advance)
    best = min(range(EPOCHS), key=lambda epoch: epochs[epoch]["val_loss"])
    metrics = {
        "train_slides": len(train_set),
        "val_slides": len(val_set),
        "seed": seed,
        "best_epoch": best + 1,
        "val_loss": epochs[best]["val_loss"],
        "epochs": epochs,
    }
    return Trained(weights[best], metrics | runtime.provenance())


def _written_slides(talk: Talk) -> list[Slide]:
    return [slide for slide in talk.deck if "".join(slide.lines).strip()]


def _examples(
    talks: Sequence[Talk], settings: Settings, runtime: Runtime, cache_dir: Path, advance: Callable[[], None]
) -> Iterator[Example]:
    retriever = Retriever(settings["retriever"], runtime, cache_dir)
    encoder = load_encoder(settings, runtime)
    for talk in talks:
        if slides := _written_slides(talk):
            contexts = [retriever.retrieve(Request(talk.paper, slide.title)) for slide in slides]
            texts = texts_to_encode(contexts)
            vectors = dict(zip(texts, encoder.encode_once(texts, cache_dir), strict=True))
            for slide, context in zip(slides, contexts, strict=True):
                candidates = Candidates.of(context, vectors)
                labels = torch.zeros(len(candidates.sentences))
                labels[greedy_oracle(candidates.sentences, "\n".join(slide.lines), settings["sentences"])] = 1
                yield Example(candidates, labels)
        advance()


def _fit(
    train: list[Example], val: list[Example], advance: Callable[[], None]
) -> tuple[list[bytes], list[dict[str, float]]]:
    """Return the weights and the losses after each epoch."""
    scorer = SentenceScorer(bert_width=len(train[0].candidates.title))
    optimizer = torch.optim.AdamW(scorer.parameters(), lr=LEARNING_RATE)
    weights, epochs = [], []
    for _ in range(EPOCHS):
        scorer.train()
        for batch in torch.split(torch.randperm(len(train)), BATCH_SIZE):
            optimizer.zero_grad()
            torch.autograd.backward(_loss(scorer, [train[index] for index in batch]))
            optimizer.step()
        scorer.eval()
        weights.append(scorer.to_bytes())
        epochs.append({"train_loss": _mean_loss(scorer, train), "val_loss": _mean_loss(scorer, val)})
        advance()
    return weights, epochs


def _loss(scorer: SentenceScorer, batch: list[Example]) -> Tensor:
    logits = scorer([example.candidates for example in batch])
    return binary_cross_entropy_with_logits(logits, torch.cat([example.labels for example in batch]))


@torch.no_grad()
def _mean_loss(scorer: SentenceScorer, examples: list[Example]) -> float:
    batches = [examples[start : start + BATCH_SIZE] for start in range(0, len(examples), BATCH_SIZE)]
    return sum(_loss(scorer, batch).item() * len(batch) for batch in batches) / len(examples)
