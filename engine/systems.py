"""The systems that write slides: their names, their settings, and how to load one.

The web process imports this module, so anything that needs torch is imported only by `load_writer`.
"""

import hashlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from readers.documents import Paper

Settings = dict[str, Any]

SHIPPED_HEAD = Path(__file__).parent / "weights" / "bertsummext.safetensors"


@dataclass(frozen=True)
class Request:
    """A slide to write: its title, and the paper to write it from."""

    paper: Paper
    title: str


@dataclass(frozen=True)
class Draft:
    text: str  # One sentence a line.
    provenance: dict[str, Any]


class Writer(Protocol):
    batch_size: int  # How many requests it works on at once, at most.

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        """Yield each request's index and draft, as soon as its batch is finished."""


@dataclass(frozen=True)
class SystemSpec:
    description: str
    fine_tuned: bool
    settings: Settings


_BART = {"model": "facebook/bart-large-cnn", "revision": "37f520fa929c961707657b28798b30c003dd100b"}
_BERT = {"model": "google-bert/bert-base-uncased", "revision": "86b5e0934494bd15c9632b12f734a8a67f723594"}
_EMBEDDER = {
    "model": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
# Named as in transformers. The paper gives no length penalty, so this is the checkpoint's own.
_DECODING = {"num_beams": 8, "no_repeat_ngram_size": 3, "max_length": 128, "length_penalty": 2.0}

SYSTEMS = {
    "bartkeyword": SystemSpec(
        "BART writes the slide from its title, the matching section headings and the retrieved passages.",
        fine_tuned=False,
        settings={
            **_BART,
            "inputs": ["title", "keywords", "context"],
            "max_input_tokens": 1024,
            "decoding": {**_DECODING, "min_length": 64},
        },
    ),
    "bartsumm": SystemSpec(
        "BART summarises the retrieved passages, without seeing the slide's title.",
        fine_tuned=False,
        settings={
            **_BART,
            "inputs": ["context"],
            "max_input_tokens": 1024,
            "decoding": {**_DECODING, "min_length": 50},
        },
    ),
    "bertsummext": SystemSpec(
        "A trained head over a frozen BERT picks the three retrieved sentences that best suit the title.",
        fine_tuned=True,
        settings={**_BERT, "max_input_tokens": 128, "sentences": 3},
    ),
}

# Alpha is the weight of a passage's text against that of its heading.
_ALPHAS = {"dense-mix": 0.75, "dense-text": 1.0, "dense-keyword": 0.0}
RETRIEVERS = (*_ALPHAS, "bm25")


def default_settings(name: str, retriever: str = "dense-mix") -> Settings:
    """Describe a system completely, as JSON that `load_writer` takes back."""
    if name not in SYSTEMS:
        raise ValueError(f"There is no system named {name!r}. Choose from {', '.join(SYSTEMS)}.")
    settings = {"system": name, **deepcopy(SYSTEMS[name].settings), "retriever": _retrieval(retriever)}
    if name == "bertsummext":
        settings["weights_sha256"] = sha256(SHIPPED_HEAD.read_bytes())
    return settings


def _retrieval(method: str) -> Settings:
    if method not in RETRIEVERS:
        raise ValueError(f"There is no retriever named {method!r}. Choose from {', '.join(RETRIEVERS)}.")
    common = {"method": method, "fine_tuned": False, "top_k": 10, "passage_sentences": 4}
    if method == "bm25":
        return {**common, "model": None, "revision": None}
    return {**common, **_EMBEDDER, "max_input_tokens": 256, "alpha": _ALPHAS[method]}


def load_writer(
    settings: Settings, *, cache_dir: Path, weights: bytes | None = None, device: str | None = None
) -> Writer:
    """Load a system. Its models stay in memory, and other writers in this process share them.

    `weights` is a head from `train_extractor`, in place of the shipped one. The device defaults to CUDA
    where there is one.
    """
    from engine.abstractive import AbstractiveWriter
    from engine.extractive import ExtractiveWriter
    from engine.runtime import Runtime

    runtime = Runtime.fastest(device)
    if settings["system"] == "bertsummext":
        return ExtractiveWriter(settings, weights or _shipped_head(settings), runtime, cache_dir)
    return AbstractiveWriter(settings, runtime, cache_dir)


def _shipped_head(settings: Settings) -> bytes:
    weights = SHIPPED_HEAD.read_bytes()
    if sha256(weights) != settings["weights_sha256"]:
        raise ValueError("This version of bertsummext was made with other weights than the installed ones.")
    return weights


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
