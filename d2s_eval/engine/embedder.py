"""The sentence embedder, by name. Torch is imported when it first embeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from d2s_eval.engine.settings import EncoderSettings
from d2s_eval.engine.systems import EMBEDDER

MAX_TOKENS = 128


@dataclass(frozen=True)
class Embedder:
    """A sentence embedder: a Hugging Face repository at a commit or, with no revision, a folder."""

    model: str
    revision: str | None = None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text."""
        from d2s_eval.engine.encoder import load_encoder
        from d2s_eval.engine.runtime import Runtime

        settings = EncoderSettings(model=self.model, revision=self.revision, max_input_tokens=MAX_TOKENS)
        vectors = load_encoder(settings, Runtime.fastest().exact()).encode(texts).numpy()
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


MINILM = Embedder(**EMBEDDER)
