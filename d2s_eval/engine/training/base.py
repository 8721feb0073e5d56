"""The pretrained encoder under a head that is being trained."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.encoder import Encoder, load_encoder
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import EncoderSettings
from d2s_eval.engine.trained import BASE


class Base(nn.Module):
    """The pretrained encoder. If frozen, it encodes each text once; if tuned, at each step, with gradients."""

    def __init__(self, settings: EncoderSettings, is_tuned: bool, runtime: Runtime, cache_dir: Path) -> None:
        super().__init__()
        self._cache_dir = cache_dir
        self._frozen = load_encoder(settings, runtime)
        self._vectors: dict[str, Tensor] = {}
        self._tuned: Encoder | None = None
        self.width: int = self._frozen.model.config.hidden_size
        if is_tuned:
            self._tuned = Encoder(
                Checkpoint.named_in(settings), settings["max_input_tokens"], runtime.exact()
            )
            self.model = self._tuned.model.requires_grad_()

    def pretrained(self, texts: Sequence[str]) -> Tensor:
        """Encode texts with the pretrained weights, and keep the vectors for a frozen `forward`."""
        vectors = self._frozen.encode_once(texts, self._cache_dir)
        self._vectors.update(zip(texts, vectors, strict=True))
        return vectors

    def forward(self, texts: Sequence[str]) -> Tensor:
        return (
            self._tuned.encode(texts) if self._tuned else torch.stack([self._vectors[text] for text in texts])
        )

    def weights(self) -> dict[str, Tensor]:
        return (
            {BASE + name: each.detach() for name, each in self.model.named_parameters()}
            if self._tuned
            else {}
        )
