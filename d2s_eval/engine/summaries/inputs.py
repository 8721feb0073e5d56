"""A paper's sentences as the extractor's network takes them, in training and after."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.summaries.body import Sentence
from d2s_eval.engine.summaries.lexicon import Lexicon
from d2s_eval.engine.summaries.sentence_features import FEATURES, Standing
from d2s_eval.engine.systems import Settings


class Input(NamedTuple):
    words: list[int]
    topics: Tensor  # Its paper's.
    standing: Tensor  # All zero in the paper's own model.


class InputReader:
    def __init__(self, lexicon: Lexicon, settings: Settings, runtime: Runtime, cache_dir: Path) -> None:
        self._lexicon = lexicon
        self._standing = Standing(settings, runtime, cache_dir) if settings["reads_standing"] else None

    def read(self, body: Sequence[Sentence], title: str) -> list[Input]:
        topics = self._lexicon.topic_weights(" ".join(sentence.text for sentence in body))
        rows = self._standing.features(body, title) if self._standing else torch.zeros(len(body), FEATURES)
        return [
            Input(self._lexicon.ids(each.text), topics, row) for each, row in zip(body, rows, strict=True)
        ]
