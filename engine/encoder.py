"""Texts as vectors: the mean of a frozen transformer's last states."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from engine.checkpoints import Checkpoint
from engine.runtime import Runtime
from engine.systems import Settings, sha256


class Encoder:
    def __init__(self, checkpoint: Checkpoint, max_tokens: int, runtime: Runtime) -> None:
        self._identity = repr((checkpoint, max_tokens, runtime.precision))
        self._device = runtime.device
        self._batch_tokens = 1024 if runtime.device.type == "cpu" else 16384
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.enable_truncation(max_tokens)
        self._model = AutoModel.from_pretrained(checkpoint.folder())
        runtime.prepare(self._model)

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Return one row for each text, in float32 on the CPU."""
        tokens = {text: self._tokenizer.encode(text).ids for text in dict.fromkeys(texts)}
        waiting = sorted(tokens, key=lambda text: -len(tokens[text]))  # Like lengths need little padding.
        vectors: dict[str, Tensor] = {}
        while waiting:
            size = max(1, self._batch_tokens // len(tokens[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            vectors.update(zip(batch, self._pool([tokens[text] for text in batch]), strict=True))
        return torch.stack([vectors[text] for text in texts])

    def encode_once(self, texts: Sequence[str], cache_dir: Path) -> Tensor:
        """Like `encode`, but keep the result on disk, where every process finds it by its content."""
        key = sha256(json.dumps([self._identity, *texts]).encode())
        path = cache_dir / "vectors" / f"{key}.safetensors"
        if not path.exists():
            content = save({"vectors": self.encode(texts)})
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as scratch:
                unfinished = Path(scratch) / path.name
                unfinished.write_bytes(content)
                unfinished.replace(path)
        return load(path.read_bytes())["vectors"]

    def _pool(self, batch: list[list[int]]) -> Tensor:
        rows = [torch.tensor(tokens) for tokens in batch]
        tokens = pad_sequence(rows, batch_first=True).to(self._device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(self._device)
        states: Tensor = self._model(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        return ((states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)).cpu()


_shared_encoder = cache(Encoder)


def load_encoder(settings: Settings, runtime: Runtime) -> Encoder:
    return _shared_encoder(Checkpoint.named_in(settings), settings["max_input_tokens"], runtime)
