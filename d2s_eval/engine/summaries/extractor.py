"""`attention-extractor`: the sentences that the network thinks most fit for the abstract."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import ExtractorSettings
from d2s_eval.engine.summaries.body import Sentence
from d2s_eval.engine.summaries.inputs import InputReader
from d2s_eval.engine.summaries.lexicon import Lexicon
from d2s_eval.engine.summaries.network import AttentionNetwork
from d2s_eval.engine.summaries.text import Text, best_first
from d2s_eval.engine.summaries.writer import Summariser
from d2s_eval.engine.trained import TrainedWeights

SENTENCES_AT_ONCE = 64


class AttentionExtractor(Summariser):
    def __init__(self, settings: ExtractorSettings, runtime: Runtime, cache_dir: Path) -> None:
        super().__init__(settings)
        if (trained := TrainedWeights.named_in(settings, cache_dir)) is None:
            raise ValueError(f"{settings['system']} cannot run before it is trained.")
        weights = trained.head()
        self._reader = InputReader(Lexicon.from_weights(weights), settings, runtime, cache_dir)
        self._network = AttentionNetwork.from_weights(weights).to(runtime.device)

    def pick(self, body: Sequence[Sentence], title: str) -> dict[int, dict[str, Any]]:
        notes = self.judge(body, title)
        scores = np.array([each["score"] for each in notes])
        return {
            place: notes[place]
            for place in best_first(Text([each.text for each in body]), scores, self.budget)
        }

    def judge(self, body: Sequence[Sentence], title: str) -> list[dict[str, Any]]:
        """Return each sentence's `score`, a probability, and the `attention` on each of its words."""
        inputs, notes = self._reader.read(body, title), {}
        # Sentences of like length need little padding.
        by_length = torch.tensor([len(each.words) for each in inputs]).argsort(stable=True)
        for places in (batch.tolist() for batch in torch.split(by_length, SENTENCES_AT_ONCE)):
            logits, attention = self._network.forward([inputs[at] for at in places])
            for at, score, weights in zip(places, logits.sigmoid().tolist(), attention.tolist(), strict=True):
                on_words = [round(weight, 4) for weight in weights[: len(inputs[at].words)]]
                notes[at] = {"score": round(score, 6), "attention": on_words}
        return [notes[place] for place in range(len(body))]
