"""How each kind of model is trained. Imports no torch.

`paper` follows sections 5, 7.1 and A.1 of the paper, and wants a GPU. `light` leaves the pretrained
encoder frozen, so that each text passes through it once, and suits two cores.
"""

from dataclasses import dataclass, field
from typing import Any

from d2s_eval.engine.systems import EXTRACTOR, RETRIEVER

Curve = list[dict[str, Any]]  # For each check: step, train_loss and val_loss.

RECIPE_NAMES = ("light", "paper")
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Recipe:
    """AdamW, with a learning rate that falls in a straight line to zero after its warm-up."""

    epochs: int
    batch_size: int
    learning_rate: float
    tunes_base: bool  # Whether every pretrained weight is trained.
    warm_up: float = 0.0  # As a share of all steps.
    checks_per_epoch: int = 1  # Each measures the val loss, and saves a point to resume from.
    val_slides: int | None = None  # A sample of this size, where all would cost as much as the training.
    base_model: str = ""  # In place of the system's own.
    plain_adam: bool = False  # A constant rate, and no weight decay.
    options: dict[str, float] = field(default_factory=dict)  # Those that only one kind of model has.

    def rate_at(self, step: int, steps: int) -> float:
        rising, falling = step / max(1, self.warm_up * steps), (steps - step + 1) / steps
        return self.learning_rate * (1 if self.plain_adam else min(rising, falling))


@dataclass(frozen=True)
class Method:
    trainer: str  # A `loop.Trainer`, as "module:name".
    light: Recipe
    paper: Recipe


_BART = Method(
    "d2s_eval.engine.training.abstractor:AbstractorTrainer",
    light=Recipe(2, 4, 3e-4, tunes_base=False, warm_up=0.05, checks_per_epoch=3, val_slides=128),
    paper=Recipe(10, 4, 5e-5, tunes_base=True, checks_per_epoch=2),
)
_EXTRACTOR_TRAINER = "d2s_eval.engine.training.summariser:SummariserTrainer"
# Section 3.1 of Mehta, Arora and Majumder, which gives no numbers of epochs.
_PAPER_EXTRACTOR = Recipe(
    10,
    500,
    1e-3,
    tunes_base=True,
    plain_adam=True,
    options={"threshold": 0.75, "topics": 500, "word2vec_epochs": 5, "reads_standing": False},
)


def _light_extractor(*, reads_standing: bool) -> Recipe:
    options = {"threshold": 0.3, "topics": 10, "word2vec_epochs": 20, "reads_standing": reads_standing}
    return Recipe(6, 32, 1e-3, tunes_base=True, checks_per_epoch=2, options=options)


METHODS = {
    RETRIEVER: Method(
        "d2s_eval.engine.training.retriever:RetrieverTrainer",
        light=Recipe(8, 64, 1e-3, tunes_base=False),
        paper=Recipe(10, 512, 2e-4, tunes_base=True, base_model="google/bert_uncased_L-8_H-768_A-12"),
    ),
    "bartkeyword": _BART,
    "bartsumm": _BART,
    "bertsummext": Method(
        "d2s_eval.engine.training.extractor:ExtractorTrainer",
        light=Recipe(8, 32, 1e-3, tunes_base=False),
        paper=Recipe(10, 8, 2e-5, tunes_base=True, warm_up=0.2),  # The peak and warm-up of Liu and Lapata.
    ),
    "deckwriter": Method(
        "d2s_eval.engine.training.deckwriter:DeckWriterTrainer",
        light=Recipe(12, 16, 1e-2, tunes_base=False, warm_up=0.05),
        # It is in no paper, so this only trains for longer.
        paper=Recipe(30, 16, 1e-2, tunes_base=False, warm_up=0.05),
    ),
    EXTRACTOR: Method(_EXTRACTOR_TRAINER, _light_extractor(reads_standing=True), _PAPER_EXTRACTOR),
    f"{EXTRACTOR}-faithful": Method(
        _EXTRACTOR_TRAINER, _light_extractor(reads_standing=False), _PAPER_EXTRACTOR
    ),
    "baseqa": _BART,
    "bartkeyword-unfiltered": _BART,
}
TRAINABLE = tuple(METHODS)


def recipe_for(model: str, name: str) -> Recipe:
    return {"light": METHODS[model].light, "paper": METHODS[model].paper}[name]


def best_check(curve: Curve) -> dict[str, Any]:
    return min(curve, key=lambda check: check["val_loss"])
