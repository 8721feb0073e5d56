"""A linear layer that multiplies in 8-bit integers on x86 processors, through torch's oneDNN kernels."""

from functools import cache

import torch
from torch import Tensor, nn

_ZERO = 128  # oneDNN's fast kernels take unsigned activations.
_TINY = 1e-12  # Keeps a row of zeros from dividing by zero.


class Int8Linear(nn.Module):
    """An int8 linear layer. Weights have a scale for each output, and activations one for each token.

    A token's result therefore never depends on what else is in its batch.
    """

    def __init__(self, linear: nn.Linear, weight_bits: int | None = None) -> None:
        super().__init__()
        levels = 2 ** ((weight_bits or safe_weight_bits()) - 1) - 1
        weight = linear.weight.detach()
        self.scales = weight.abs().amax(dim=1).clamp_min(_TINY) / levels
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(
            (weight / self.scales[:, None]).round_().to(torch.int8), None
        )
        self.bias = linear.bias.detach().clone()
        # The conversion truncates, so the extra half rounds to nearest. torch vectorises a row, but not a scalar.
        self.offsets = torch.full(weight.shape[1:], _ZERO + 0.5)

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(end_dim=-2)
        peaks = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
        steps = peaks.clamp_min_(_TINY) / 127
        # Converting in two steps is faster than going from floats straight to bytes.
        levels = torch.addcmul(self.offsets, rows, 1 / steps).to(torch.int16).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, self.packed, self.scales, self.zero_points,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, products, steps, out=products).view(*states.shape[:-1], -1)


@cache
def safe_weight_bits() -> int:
    """Return 8, or 7 where the kernels lack VNNI and sum pairs of products in 16 bits, which 8 would overflow.

    The processor's flags do not settle it: ONEDNN_MAX_CPU_ISA can keep oneDNN from using VNNI.
    """
    largest = nn.Linear(256, 64, device="meta")  # On "meta", it draws no random numbers.
    largest.weight, largest.bias = nn.Parameter(torch.ones(64, 256)), nn.Parameter(torch.zeros(64))
    sums = Int8Linear(largest, weight_bits=8)(torch.ones(8, 256))
    return 8 if torch.cpu._is_vnni_supported() and sums.round().eq(256).all() else 7
