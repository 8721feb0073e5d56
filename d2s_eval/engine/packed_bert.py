"""BERT's forward pass on an x86 CPU, over texts laid end to end, so that no time goes to padding."""

from itertools import chain, groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from d2s_eval.engine.int8 import Int8Linear
from d2s_eval.engine.runtime import Runtime

Batch = list[list[int]]  # Each text's tokens.
Runs = list[tuple[int, int]]  # For each run of equally long texts, their number and their length.


class FloatLinear(nn.Module):
    """A float32 linear layer on oneDNN's kernels. torch's default, MKL, ignores AVX-512 on AMD processors."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self.bias = linear.bias.detach().clone()

    def forward(self, rows: Tensor) -> Tensor:
        products: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.bias, "none", [], "")
        return products


class Layer:
    def __init__(self, stock: Any, runtime: Runtime) -> None:
        linear = Int8Linear if runtime.precision == "int8" else FloatLinear
        attention = stock.attention.self
        self._heads = attention.num_attention_heads
        self._project = linear(_stacked(attention.query, attention.key, attention.value))
        self._mix, self._mixed_norm = linear(stock.attention.output.dense), stock.attention.output.LayerNorm
        self._widen, self._activate = linear(stock.intermediate.dense), stock.intermediate.intermediate_act_fn
        self._narrow, self._norm = linear(stock.output.dense), stock.output.LayerNorm

    def __call__(self, states: Tensor, runs: Runs) -> Tensor:
        states = self._mixed_norm(self._mix(self._attend(states, runs)).add_(states))
        result: Tensor = self._norm(self._narrow(self._activate(self._widen(states))).add_(states))
        return result

    def _attend(self, states: Tensor, runs: Runs) -> Tensor:
        """Attend within each text. Equally long texts go through the kernel together, and need no mask."""
        mixed = []
        for part in _by_run(self._project(states), runs):
            queries, keys, values = torch.unflatten(part, 2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            heads = scaled_dot_product_attention(queries, keys, values)
            mixed.append(heads.transpose(1, 2).reshape(-1, states.shape[1]))
        return torch.cat(mixed)


class PackedBert:
    """A frozen BERT. It takes the layers out of the model that it is given, to keep one copy of the weights."""

    def __init__(self, model: Any, runtime: Runtime) -> None:
        self._embed = model.eval().requires_grad_(False).float().embeddings
        self._layers = [Layer(layer, runtime) for layer in model.encoder.layer]
        model.encoder.layer = nn.ModuleList()
        _keep_freed_memory()

    @staticmethod
    def suits(model: Any, runtime: Runtime) -> bool:
        on_x86 = Runtime.fastest(str(runtime.device)).precision == "int8"
        return on_x86 and model.config.model_type == "bert" and not model.config.is_decoder

    def pool(self, batch: Batch) -> Tensor:
        """Return the mean of each text's last states. It is fastest on texts that are sorted by length."""
        runs = [(len(list(run)), length) for length, run in groupby(map(len, batch))]
        tokens = torch.tensor([list(chain.from_iterable(batch))])
        places = torch.tensor([[place for text in batch for place in range(len(text))]])
        [states] = self._embed(input_ids=tokens, token_type_ids=torch.zeros_like(tokens), position_ids=places)
        for layer in self._layers:
            states = layer(states, runs)
        return torch.cat([part.mean(dim=1) for part in _by_run(states, runs)])


def _by_run(rows: Tensor, runs: Runs) -> list[Tensor]:
    """View the tokens' rows as one (texts, length, width) tensor for each run."""
    parts = torch.split(rows, [count * length for count, length in runs])
    return [part.view(*run, -1) for part, run in zip(parts, runs, strict=True)]


def _keep_freed_memory() -> None:
    """Stop glibc from returning each layer's activations to the system, only to fault them in again.

    It keeps twice as much as the largest block, of up to 32 MB, that it has seen freed: see mallopt(3).
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


def _stacked(*layers: nn.Linear) -> nn.Linear:
    """Join layers that read the same input, so that it is read, and quantised, once."""
    joined = nn.Linear(1, 1, device="meta")  # On "meta", it draws no random numbers.
    joined.weight = nn.Parameter(torch.cat([layer.weight for layer in layers]))
    joined.bias = nn.Parameter(torch.cat([layer.bias for layer in layers]))
    return joined
