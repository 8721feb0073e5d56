"""The sentence embedder, by name. Torch is imported when it first embeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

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
    is_exact: ClassVar[bool] = True

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text."""
        from d2s_eval.engine.encoder import load_encoder
        from d2s_eval.engine.runtime import Runtime

        settings = EncoderSettings(model=self.model, revision=self.revision, max_input_tokens=MAX_TOKENS)
        runtime = Runtime.fastest()
        vectors = load_encoder(settings, runtime.exact() if self.is_exact else runtime).encode(texts).numpy()
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


class QuickEmbedder(Embedder):
    """An embedder that runs in the device's fastest precision, and so gives only estimates."""

    is_exact = False


MINILM = Embedder(**EMBEDDER)
QUICK_MINILM = QuickEmbedder(**EMBEDDER)
