"""A paper's sentences as the extractor's network takes them, in training and after."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

import torch
from torch import Tensor

from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import ExtractorSettings, FeatureExtractorSettings
from d2s_eval.engine.summaries.body import Sentence
from d2s_eval.engine.summaries.lexicon import Lexicon
from d2s_eval.engine.summaries.sentence_features import FEATURES, SentenceFeatures


class Input(NamedTuple):
    words: list[int]
    topics: Tensor  # The topic weights of the sentence's paper.
    features: Tensor  # From `SentenceFeatures`. All zero in the faithful model.


class InputReader:
    def __init__(
        self, lexicon: Lexicon, settings: ExtractorSettings, runtime: Runtime, cache_dir: Path
    ) -> None:
        self._lexicon = lexicon
        self._features: SentenceFeatures | None = None
        if settings["reads_standing"]:
            self._features = SentenceFeatures(cast(FeatureExtractorSettings, settings), runtime, cache_dir)

    def read(self, body: Sequence[Sentence], title: str) -> list[Input]:
        topics = self._lexicon.topic_weights(" ".join(sentence.text for sentence in body))
        rows = self._features.measure(body, title) if self._features else torch.zeros(len(body), FEATURES)
        return [
            Input(self._lexicon.ids(each.text), topics, row) for each, row in zip(body, rows, strict=True)
        ]
