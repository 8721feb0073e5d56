"""Where models run, and in what precision."""

import platform
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal, Self, TypeVar

import torch
from torch import nn

from d2s_eval.engine.devices import working_device
from d2s_eval.engine.int8 import Int8Linear

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_LANES = 8  # Each holds a batch in memory.


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    precision: Literal["float32", "float16", "int8"]

    @classmethod
    def fastest(cls, device: str | None = None) -> Self:
        """Choose the fastest precision for `device`, whose default is that of `working_device`."""
        chosen = working_device(device)
        if chosen.type == "cuda":
            return cls(chosen, "float16")
        on_x86 = chosen.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
        return cls(chosen, "int8" if on_x86 else "float32")

    def exact(self) -> "Runtime":
        """Switch to float32, for small models whose close scores must keep their order on every machine."""
        return Runtime(self.device, "float32")

    @property
    def dtype(self) -> torch.dtype:
        """The type of activations. In int8, only the linear layers' products are integers."""
        return torch.float16 if self.precision == "float16" else torch.float32

    @property
    def key_dtype(self) -> torch.dtype:
        """The type of attention's keys and values. Reading them is most of a decoding step."""
        return torch.bfloat16 if self.precision == "int8" and self.has_bfloat16 else self.dtype

    @property
    def has_bfloat16(self) -> bool:
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        if self.device.type != "cpu" or not torch.cpu._is_avx512_bf16_supported():
            return False
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())  # ONEDNN_MAX_CPU_ISA can turn it off.

    @property
    def lanes(self) -> int:
        return min(MAX_LANES, torch.get_num_threads()) if self.device.type == "cpu" else 1

    def side_by_side(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Run tasks in parallel on separate cores, since cores that share small operations mostly wait."""
        lanes, threads = min(self.lanes, len(tasks)), torch.get_num_threads()
        if lanes <= 1:
            return list(map(work, tasks))
        try:
            with ThreadPoolExecutor(
                lanes, initializer=torch.set_num_threads, initargs=(threads // lanes,)
            ) as pool:
                return list(pool.map(work, tasks))
        finally:
            torch.set_num_threads(threads)  # The lanes have changed the default for new threads.

    def prepare(self, model: nn.Module) -> None:
        """Make a model ready for inference here, in place."""
        model.eval().requires_grad_(False).to(self.device, self.dtype)
        if self.precision == "int8":
            for name, module in list(model.named_modules()):
                if isinstance(module, nn.Linear):
                    model.set_submodule(name, Int8Linear(module))

    def provenance(self) -> dict[str, Any]:
        return {
            "device": str(self.device),
            "precision": self.precision,
            "libraries": {name: version(name) for name in ("torch", "transformers", "tokenizers")},
        }
