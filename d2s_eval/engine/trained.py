"""Putting trained weights into a pretrained model.

A weights file has any of three parts, told apart by the start of each name: `base.` replaces a pretrained
weight, `adapter.` is a pair of LoRA matrices to add to one, and the rest belong to a head of ours.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from d2s_eval.engine.settings import WeightsSettings
from d2s_eval.engine.shipped import weights_path
from d2s_eval.engine.systems import Unavailable

BASE, ADAPTER = "base.", "adapter."


@dataclass(frozen=True)
class TrainedWeights:
    checksum: str
    path: Path

    @classmethod
    def named_in(cls, settings: WeightsSettings, cache_dir: Path) -> Self | None:
        if not (checksum := settings.get("weights_sha256")):
            return None
        path = weights_path(checksum, cache_dir)
        if not path.exists():
            raise Unavailable(f"This version was made with weights that are not installed ({checksum[:12]}).")
        return cls(checksum, path)

    def head(self) -> dict[str, Tensor]:
        with safe_open(self.path, "pt") as file:
            names: list[str] = file.keys()
            return {name: file.get_tensor(name) for name in names if not name.startswith((BASE, ADAPTER))}

    @property
    def changes_base(self) -> bool:
        with safe_open(self.path, "pt") as file:
            names: list[str] = file.keys()
        return any(name.startswith((BASE, ADAPTER)) for name in names)

    @torch.no_grad()
    def merge_into(self, model: nn.Module) -> None:
        """Merge the weights into a model. No adapter layer is left, so it runs as fast as before."""
        tensors = load_file(self.path)
        for name, tensor in tensors.items():
            if name.startswith(BASE):
                model.get_parameter(name.removeprefix(BASE)).copy_(tensor)
            elif name.startswith(ADAPTER) and name.endswith(".up"):
                layer = name.removesuffix(".up")
                weight = model.get_parameter(f"{layer.removeprefix(ADAPTER)}.weight")
                weight.addmm_(tensor.float(), tensors[f"{layer}.down"].float())
