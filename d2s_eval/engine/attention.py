"""Attention in the kernel that is fastest for the device and the type of the keys."""

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

# cuDNN's attention is left out: it plans anew for every shape, and decoding changes shape at every step.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_SCORES_IN_CACHE = 2**20


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    """Compute attention. Each tensor is (slides, heads, tokens, head width); the mask is added to scores."""
    if keys.is_cuda:
        with sdpa_kernel(_KERNELS):
            return scaled_dot_product_attention(queries, keys, values, mask)
    if keys.dtype != torch.bfloat16:
        return scaled_dot_product_attention(queries, keys, values, mask)

    # On a CPU, plain products use the bfloat16 instructions, and the fused kernel does not.
    scaled = (queries * queries.shape[3] ** -0.5).bfloat16()
    slides, _, length, _ = queries.shape
    heads_at_once = max(1, _SCORES_IN_CACHE // (slides * length * keys.shape[2]))
    mixed = []
    for query, key, value in zip(
        *(each.split(heads_at_once, 1) for each in (scaled, keys, values)), strict=True
    ):
        scores = query @ key.mT
        mixed.append((scores if mask is None else scores.add_(mask)).softmax(3) @ value)
    return torch.cat(mixed, dim=1).to(queries.dtype)
