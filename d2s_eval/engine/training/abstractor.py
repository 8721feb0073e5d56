"""Training a BART system to write the author's slide."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from d2s_eval.engine.abstractive import NEW_SEPARATORS, Format
from d2s_eval.engine.bart import stock_bart
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import BartSettings
from d2s_eval.engine.systems import Request
from d2s_eval.engine.training.loop import Trainer
from d2s_eval.engine.training.recipes import Recipe
from d2s_eval.engine.training.tuning import DecoderAdapters, FullTuning, Pair
from d2s_eval.readers.documents import Talk


class AbstractorTrainer(Trainer[Pair]):
    def __init__(
        self, settings: BartSettings, recipe: Recipe, runtime: Runtime, cache_dir: Path, folder: Path
    ) -> None:
        # A frozen encoder cannot learn what a new token means.
        new_tokens = NEW_SEPARATORS if recipe.tunes_base else 0
        self.settings = {"new_tokens": new_tokens}
        checkpoint = Checkpoint.named_in(settings)
        self._format = Format(settings | {"new_tokens": new_tokens})
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)
        self._tuning = (
            FullTuning(stock_bart(checkpoint, NEW_SEPARATORS), runtime)
            if recipe.tunes_base
            else DecoderAdapters(checkpoint, runtime, folder)
        )
        self.model = self._tuning.model

    def examples(self, talk: Talk) -> list[Pair]:
        contexts = [self._retriever.retrieve(Request(talk.paper, slide.title)) for slide in talk.deck]
        sources = list(map(self._format.source, contexts))
        self._tuning.prepare(sources)
        return list(zip(sources, (self._format.target(slide.lines) for slide in talk.deck), strict=True))

    def loss(self, batch: Sequence[Pair]) -> Tensor:
        return self._tuning.loss(batch)

    def weights(self) -> dict[str, Tensor]:
        return self._tuning.weights()
