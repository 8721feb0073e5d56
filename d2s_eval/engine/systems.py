"""The systems that write slides and summaries: their names, their settings, and how to load one.

The web process imports this module, so anything that needs torch is imported only by `load_writer`.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Protocol

from d2s_eval.engine.shipped import shipped_records
from d2s_eval.engine.summaries.body import BUDGET
from d2s_eval.readers.documents import Paper

# Any system's settings, as they are stored. Another package's may hold anything; each of our writers takes its
# own type from `d2s_eval.engine.settings`.
Settings = dict[str, Any]

ENTRY_POINTS = "d2s_eval.systems"
RETRIEVER = "retriever"  # Its name among the models that can be trained.
EXTRACTOR = "attention-extractor"


class Unavailable(OSError):
    """A system cannot write any slide just now. The message says what to do about it."""


class Refused(ValueError):
    """A service will not take one slide's request. It may take the next."""


@dataclass(frozen=True)
class Request:
    """A slide to write: its title, and the paper to write it from. A summary needs only the paper."""

    paper: Paper
    title: str
    reference: str = ""  # The author's slide, which only the oracle retriever is given.
    deck_titles: tuple[str, ...] = ()  # All the deck's titles in order. Only deckwriter-deck reads them.
    deck_place: int | None = None  # Which of them this slide is. Needed only where a title comes twice.

    def deck(self) -> tuple[tuple[str, ...], int]:
        """Return the deck's titles and this slide's index among them. A title that they lack comes last."""
        titles = self.deck_titles if self.title in self.deck_titles else (*self.deck_titles, self.title)
        return titles, titles.index(self.title) if self.deck_place is None else self.deck_place


@dataclass(frozen=True)
class Draft:
    text: str  # Final, and shown to raters as it is: a slide's lines, or a summary's prose.
    provenance: dict[str, Any]  # Where the model failed, the text is empty and this has the `failure`.


class Writer(Protocol):
    """A system's model, ready to write. It is constructed as `Writer(settings, runtime, cache_dir)`."""

    batch_size: int  # How many requests it works on at once, at most.

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        """Yield each request's index and draft, as soon as its batch is finished."""


@dataclass(frozen=True)
class SystemSpec:
    """A system's description. Another package adds one through the entry-point group `d2s_eval.systems`."""

    description: str
    writer: str  # As "module:name", so that describing a system imports no model.
    settings: Settings = field(default_factory=dict)  # JSON, and all that decides what it writes.
    learns_from: Literal["filtered", "unfiltered", "abstracts"] | None = None  # What `train` gives it.
    retrieves: bool = True  # Whether its settings get a "retriever".
    weights_of: str = ""  # The system whose trained weights it runs on, if not its own.

    @property
    def task(self) -> str:
        return str(self.settings.get("task", "slide"))


EMBEDDER = {
    "model": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_BART = {"model": "facebook/bart-large-cnn", "revision": "37f520fa929c961707657b28798b30c003dd100b"}
_BERT = {"model": "google-bert/bert-base-uncased", "revision": "86b5e0934494bd15c9632b12f734a8a67f723594"}
# Named as in transformers. The paper gives no length penalty, so this is the checkpoint's own.
_DECODING = {"num_beams": 8, "no_repeat_ngram_size": 3, "max_length": 128, "length_penalty": 2.0}


def _bart(description: str, inputs: list[str], min_length: int) -> SystemSpec:
    settings = {
        "inputs": inputs,
        "max_input_tokens": 1024,
        "decoding": {**_DECODING, "min_length": min_length},
    }
    return SystemSpec(
        description, "d2s_eval.engine.abstractive:AbstractiveWriter", _BART | settings, "filtered"
    )


_BARTKEYWORD = _bart(
    "BART writes the slide from its title, the matching section headings and the retrieved passages.",
    ["title", "keywords", "context"],
    min_length=64,
)
_BARTSUMM = _bart(
    "BART summarises the retrieved passages, without seeing the slide's title.", ["context"], min_length=50
)
_DECKWRITER = SystemSpec(
    "A small ranker reads the whole paper, and trims the sentences that suit the title into bullets.",
    "d2s_eval.engine.deckwriter.writer:DeckWriter",
    {**EMBEDDER, "max_input_tokens": 64, "reads_deck": False},
    "unfiltered",
    retrieves=False,
)

_SUMMARY = {"task": "summary", "words": BUDGET}
_FAITHFUL_EXTRACTOR = SystemSpec(
    "The extractor as its paper has it, from a sentence's words and the paper's topics alone.",
    "d2s_eval.engine.summaries.extractor:AttentionExtractor",
    {**_SUMMARY, "reads_standing": False},
    "abstracts",
    retrieves=False,
)
_SUMMARY_BASELINES = {
    "topicsum": "Picks the sentences that are densest in the words which mark this paper out.",
    "lsa": "Picks the sentences that weigh most in the paper's latent topics.",
    "lexrank": "Picks the most central sentences, linked by their tf-idf cosine.",
    "textrank": "Picks the most central sentences, linked by the words that they share.",
    "freqsum": "Picks the sentences whose words are most frequent in the paper.",
    "submodular": "Picks sentences one by one, to cover the paper without repeating itself.",
    "ilp": "Solves for the sentences that cover the most of the paper's frequent word pairs.",
}

SYSTEMS: dict[str, SystemSpec] = {
    "bartkeyword": _BARTKEYWORD,
    "bartsumm": _BARTSUMM,
    "bertsummext": SystemSpec(
        "A trained head over BERT picks the three retrieved sentences that best suit the title.",
        "d2s_eval.engine.extractive:ExtractiveWriter",
        {**_BERT, "max_input_tokens": 128, "sentences": 3},
        "unfiltered",
    ),
    "deckwriter": _DECKWRITER,
    "deckwriter-deck": replace(
        _DECKWRITER,
        description="deckwriter, seeing the deck's other titles and using no sentence twice.",
        settings=_DECKWRITER.settings | {"reads_deck": True},
        learns_from=None,
        weights_of="deckwriter",
    ),
    "baseqa": _bart("bartkeyword without the keywords.", ["title", "context"], min_length=64),
    "bartkeyword-unfiltered": replace(
        _BARTKEYWORD, description="bartkeyword, trained without the filter.", learns_from="unfiltered"
    ),
    "bartkeyword-untrained": replace(
        _BARTKEYWORD, description="bartkeyword before training.", learns_from=None
    ),
    "bartsumm-untrained": replace(_BARTSUMM, description="bartsumm before training.", learns_from=None),
    EXTRACTOR: replace(
        _FAITHFUL_EXTRACTOR,
        description="An LSTM with attention picks sentences for the abstract, helped by each one's role in the paper.",
        settings={**_SUMMARY, **EMBEDDER, "max_input_tokens": 64, "reads_standing": True},
    ),
    f"{EXTRACTOR}-faithful": _FAITHFUL_EXTRACTOR,
    **{
        name: SystemSpec(
            description, "d2s_eval.engine.summaries.baselines:Baseline", _SUMMARY, retrieves=False
        )
        for name, description in _SUMMARY_BASELINES.items()
    },
}

_PROMPT = (
    "Write the bullet points of a presentation slide titled “{title}”, using only these passages from a paper."
    " Give three to five short points, one to a line, and nothing else.\n\n{context}"
)
# Each becomes a system once it is given a model.
KINDS = {
    "seq2seq": SystemSpec(
        "A sequence-to-sequence checkpoint writes from a prompt with the title and the retrieved passages.",
        "d2s_eval.engine.seq2seq:Seq2SeqWriter",
        {
            "prompt": _PROMPT,
            "max_input_tokens": 1024,
            "decoding": {**_DECODING, "num_beams": 4, "min_length": 32},
        },
    ),
    "chat": SystemSpec(
        "A chat model writes from a prompt with the title and the retrieved passages.",
        "d2s_eval.engine.chat:ChatWriter",
        {"prompt": _PROMPT, "options": {"temperature": 0, "seed": 0, "max_tokens": 256}},
    ),
}

# Alpha is the weight of a passage's text against that of its heading.
_ALPHAS = {"dense-mix": 0.75, "dense-text": 1.0, "dense-keyword": 0.0}
RETRIEVERS = (*_ALPHAS, "bm25", "oracle")
_BASELINES = ("longest",)  # For scoring retrievers against.


def installed_systems() -> dict[str, SystemSpec]:
    return SYSTEMS | _of_other_packages()


@cache
def _of_other_packages() -> dict[str, SystemSpec]:
    """Load the systems of other packages, skipping any that has a built-in system's name."""
    points = entry_points(group=ENTRY_POINTS)
    return {point.name: point.load() for point in points if point.name not in SYSTEMS | KINDS}


def default_settings(name: str, retriever: str = "dense-mix") -> Settings:
    """Describe a system completely, with its shipped weights, as JSON that `load_writer` takes back."""
    if (spec := installed_systems().get(name)) is None:
        raise ValueError(f"There is no system named {name!r}. Choose from {', '.join(installed_systems())}.")
    settings = {"system": name, **deepcopy(spec.settings), **_shipped(spec.weights_of or name)}
    return settings | {"retriever": default_retriever(retriever)} if spec.retrieves else settings


def default_retriever(method: str = "dense-mix") -> Settings:
    if method not in RETRIEVERS + _BASELINES:
        raise ValueError(f"There is no retriever named {method!r}. Choose from {', '.join(RETRIEVERS)}.")
    common = {"method": method, "top_k": 10, "passage_sentences": 4}
    if method not in _ALPHAS:
        return common
    return {**common, **EMBEDDER, "max_input_tokens": 256, "alpha": _ALPHAS[method], **_shipped(RETRIEVER)}


def _shipped(name: str) -> Settings:
    return dict(shipped_records().get(name, {}).get("settings", {}))


def chat_variables(endpoint: str) -> str:
    """Return the prefix of an endpoint's environment variables."""
    return f"D2S_CHAT_{endpoint}".upper().replace("-", "_")


def load_writer(settings: Settings, *, cache_dir: Path, device: str | None = None) -> Writer:
    """Load a system. Its models stay in memory, and other writers in this process share them.

    The device defaults to D2S_DEVICE, or else to CUDA where it works.
    """
    from d2s_eval.engine.runtime import Runtime

    make = resolve_name((installed_systems() | KINDS)[settings["system"]].writer)
    writer: Writer = make(settings, Runtime.fastest(device), cache_dir)
    return writer
