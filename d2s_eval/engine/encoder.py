"""Texts as vectors: the mean of a transformer's last states."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load, save_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.files import sha256, written_whole
from d2s_eval.engine.packed_bert import Batch, PackedBert
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import EncoderSettings
from d2s_eval.engine.trained import TrainedWeights


class Encoder:
    def __init__(
        self, checkpoint: Checkpoint, max_tokens: int, runtime: Runtime, tuned: TrainedWeights | None = None
    ) -> None:
        self._identity = repr((checkpoint, max_tokens, runtime.precision, tuned and tuned.checksum))
        self._runtime = runtime
        # int8 passes over its activations more often, so it gains most from their staying in the cache.
        on_cpu = 512 if runtime.precision == "int8" else 1024
        self._batch_tokens = on_cpu if runtime.device.type == "cpu" else 16384
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.enable_truncation(max_tokens)
        self.model = AutoModel.from_pretrained(checkpoint.folder())
        if tuned:
            tuned.merge_into(self.model)
        self._prepare()

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Return one row for each text, in float32 on the CPU."""
        tokens = {text: self._tokenizer.encode(text).ids for text in dict.fromkeys(texts)}
        waiting = sorted(tokens, key=lambda text: -len(tokens[text]))  # Like lengths need little padding.
        ordered, batches = waiting, []
        while waiting:
            size = max(1, self._batch_tokens // len(tokens[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            batches.append([tokens[text] for text in batch])
        vectors = dict(zip(ordered, torch.cat(self._pool_each(batches)), strict=True))
        return torch.stack([vectors[text] for text in texts])

    def encode_once(self, texts: Sequence[str], cache_dir: Path) -> Tensor:
        """Like `encode`, but keep the result on disk, where every process finds it by its content."""
        key = sha256(json.dumps([self._identity, *texts]).encode())
        path = cache_dir / "vectors" / f"{key}.safetensors"
        if not path.exists():
            with written_whole(path) as unfinished:
                save_file({"vectors": self.encode(texts)}, unfinished)
        return load(path.read_bytes())["vectors"]

    def _prepare(self) -> None:
        self._runtime.prepare(self.model)

    def _pool_each(self, batches: list[Batch]) -> list[Tensor]:
        return list(map(self._pool, batches))

    def _pool(self, batch: Batch) -> Tensor:
        rows, device = [torch.tensor(tokens) for tokens in batch], self._runtime.device
        tokens = pad_sequence(rows, batch_first=True).to(device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(device)
        states: Tensor = self.model(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        return ((states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)).cpu()


class FrozenEncoder(Encoder):
    """An encoder that is never tuned, and so can leave transformers' forward pass for a faster one."""

    def _prepare(self) -> None:
        suits = PackedBert.suits(self.model, self._runtime)
        self._packed = PackedBert(self.model, self._runtime) if suits else None
        if not suits:
            super()._prepare()

    def _pool_each(self, batches: list[Batch]) -> list[Tensor]:
        return self._runtime.side_by_side(self._packed.pool if self._packed else self._pool, batches)


_shared_encoder = lru_cache(4)(FrozenEncoder)


def load_encoder(
    settings: EncoderSettings, runtime: Runtime, weights: TrainedWeights | None = None
) -> Encoder:
    tuned = weights if weights and weights.changes_base else None
    return _shared_encoder(Checkpoint.named_in(settings), settings["max_input_tokens"], runtime, tuned)
