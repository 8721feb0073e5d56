"""The two ways to tune BART: all of it, or LoRA on the decoder over stored encoder states."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from d2s_eval.engine.bart import load_bart, stock_bart
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.files import sha256, written_whole
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.trained import ADAPTER, BASE

LORA_RANK = 8
LORA_ALPHA = 32
# Not the keys and values of the source: its thousand tokens would make them the dearest by far.
LORA_LAYERS = r"model\.decoder\.layers\.\d+\.(self_attn\.\w+_proj|encoder_attn\.(q|out)_proj|fc\d)"
_IGNORED = -100

Pair = tuple[list[int], list[int]]  # The tokens of a source, and of its slide.


class FullTuning:
    def __init__(self, model: Any, runtime: Runtime) -> None:
        self.model, self._runtime = model.to(runtime.device), runtime

    def prepare(self, sources: Sequence[list[int]]) -> None:
        pass

    def loss(self, batch: Sequence[Pair]) -> Tensor:
        device, sources = self._runtime.device, [source for source, _ in batch]
        mask = _padded([[1] * len(source) for source in sources], 0).to(device)
        labels = _padded([target for _, target in batch], _IGNORED).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=self._runtime.has_bfloat16):
            loss: Tensor = self.model(**self._inputs(sources), attention_mask=mask, labels=labels).loss
        return loss

    def _inputs(self, sources: list[list[int]]) -> dict[str, Any]:
        return {"input_ids": _padded(sources, self.model.config.pad_token_id).to(self._runtime.device)}

    def weights(self) -> dict[str, Tensor]:
        return {BASE + name: weight.detach().half() for name, weight in self.model.named_parameters()}


class DecoderAdapters(FullTuning):
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, folder: Path) -> None:
        from peft import LoraConfig, inject_adapter_in_model  # Here, since full tuning runs without it.

        model = stock_bart(checkpoint)
        model.model.encoder.layers = nn.ModuleList()  # The engine's own encoder makes the states.
        model.set_attn_implementation("eager")  # On a CPU, only plain products use the bfloat16 instructions.
        frozen = [module for module in model.modules() if isinstance(module, nn.Linear)]
        inject_adapter_in_model(
            LoraConfig(r=LORA_RANK, lora_alpha=LORA_ALPHA, target_modules=LORA_LAYERS), model
        )
        if runtime.has_bfloat16:
            nn.ModuleList(frozen).bfloat16()  # Or autocast would convert them again at every step.
        super().__init__(model, runtime)
        self._checkpoint, self._folder = checkpoint, folder

    def prepare(self, sources: Sequence[list[int]]) -> None:
        if missing := [source for source in sources if not self._states(source).exists()]:
            bart = load_bart(self._checkpoint, self._runtime)

            @torch.inference_mode()
            def store(source: list[int]) -> None:
                with written_whole(self._states(source)) as unfinished:
                    save_file({"states": bart.encode([source])[0].half()}, unfinished)

            self._runtime.side_by_side(store, missing)

    def _states(self, source: list[int]) -> Path:
        return self._folder / "states" / sha256(json.dumps(source).encode())

    def _inputs(self, sources: list[list[int]]) -> dict[str, Any]:
        states = pad_sequence(
            [load_file(self._states(source))["states"] for source in sources], batch_first=True
        )
        return {"encoder_outputs": (states.to(self._runtime.device, self.model.lm_head.weight.dtype),)}

    def weights(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = {}
        for name, weight in self.model.named_parameters():
            layer, is_down, _ = name.partition(".lora_A.")
            if is_down:
                up = self.model.get_parameter(name.replace(".lora_A.", ".lora_B.")) * LORA_ALPHA / LORA_RANK
                weights |= {f"{ADAPTER}{layer}.down": weight, f"{ADAPTER}{layer}.up": up}
        return {name: weight.detach().half() for name, weight in weights.items()}


def _padded(rows: list[list[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)
