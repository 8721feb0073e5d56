"""BART's forward pass, arranged for beam search.

transformers treats every beam as its own sequence: it copies the encoder's keys and values for each, and
reshuffles its whole cache at every step. Here the beams of a slide are the queries of one attention call.
They share the encoder's keys and values, and a mask picks each beam's ancestors from a cache that stays put.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import gelu, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from transformers import BartForConditionalGeneration

from engine.runtime import Runtime

# cuDNN's attention is left out: it plans anew for every shape, and decoding changes shape at every step.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    linear.weight, linear.bias = nn.Parameter(weight), nn.Parameter(bias)
    return linear


def _fused(*linears: nn.Linear) -> nn.Linear:
    return _linear(torch.cat([one.weight for one in linears]), torch.cat([one.bias for one in linears]))


class Attention(nn.Module):
    """Attention, its output projection, the residual connection and the norm."""

    def __init__(self, stock: Any, norm: nn.LayerNorm) -> None:
        super().__init__()
        self.head_shape = (stock.num_heads, stock.head_dim)
        self.out, self.norm = stock.out_proj, norm

    def split(self, projected: Tensor) -> Tensor:
        """(slides, tokens, parts * width) -> (parts, slides, heads, tokens, head width)."""
        return projected.view(*projected.shape[:2], -1, *self.head_shape).permute(2, 0, 3, 1, 4)

    def forward(self, states: Tensor, queries: Tensor, keys_values: Tensor, mask: Tensor | None) -> Tensor:
        mixed = scaled_dot_product_attention(queries, keys_values[0], keys_values[1], mask)
        normed: Tensor = self.norm(self.out(mixed.transpose(1, 2).flatten(2)).add_(states))
        return normed


class Layer(nn.Module):
    """What encoder and decoder layers have in common."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.project = _fused(stock.self_attn.q_proj, stock.self_attn.k_proj, stock.self_attn.v_proj)
        self.attend = Attention(stock.self_attn, stock.self_attn_layer_norm)
        self.expand, self.contract, self.norm = stock.fc1, stock.fc2, stock.final_layer_norm

    def feed_forward(self, states: Tensor) -> Tensor:
        normed: Tensor = self.norm(self.contract(gelu(self.expand(states))).add_(states))
        return normed


class EncoderLayer(Layer):
    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        projected = self.attend.split(self.project(states))
        return self.feed_forward(self.attend(states, projected[0], projected[1:], mask))


class DecoderLayer(Layer):
    def __init__(self, stock: Any) -> None:
        super().__init__(stock)
        self.project_query = stock.encoder_attn.q_proj
        self.project_source = _fused(stock.encoder_attn.k_proj, stock.encoder_attn.v_proj)
        self.attend_source = Attention(stock.encoder_attn, stock.encoder_attn_layer_norm)

    def forward(
        self, states: Tensor, past: Tensor, ancestry: Tensor, source: Tensor, padding: Tensor
    ) -> Tensor:
        projected = self.attend.split(self.project(states))
        past[..., -states.shape[1] :, :] = projected[1:]
        states = self.attend(states, projected[0], past, ancestry)
        queries = self.attend_source.split(self.project_query(states))[0]
        return self.feed_forward(self.attend_source(states, queries, source, padding))


class Embedding(nn.Module):
    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.tokens, self.norm = stock.embed_tokens, stock.layernorm_embedding
        self.positions = nn.Parameter(stock.embed_positions.weight[stock.embed_positions.offset :])

    def forward(self, tokens: Tensor, positions: int | slice) -> Tensor:
        normed: Tensor = self.norm(self.tokens(tokens) + self.positions[positions])
        return normed


class Bart(nn.Module):
    """Takes over the weights of a stock model, which must not be used afterwards."""

    def __init__(self, stock: BartForConditionalGeneration, runtime: Runtime) -> None:
        super().__init__()
        self.config: Any = stock.config
        self.runtime = runtime
        self.embed_source = Embedding(stock.model.encoder)
        self.embed_target = Embedding(stock.model.decoder)
        self.encoder = nn.ModuleList(map(EncoderLayer, stock.model.encoder.layers))
        self.decoder: Any = nn.ModuleList(map(DecoderLayer, stock.model.decoder.layers))
        self.predict = _linear(stock.lm_head.weight, stock.get_buffer("final_logits_bias")[0])
        runtime.prepare(self)


class Decoder:
    """The state of decoding one batch of slides."""

    def __init__(self, bart: Bart, sources: Sequence[Sequence[int]], beams: int, max_length: int) -> None:
        self._bart = bart
        self._step = 0
        like: dict[str, Any] = {"device": bart.runtime.device, "dtype": bart.runtime.dtype}
        layers, slides = len(bart.decoder), len(sources)
        heads, width = bart.decoder[0].attend.head_shape
        longest = -(-max(map(len, sources)) // 8) * 8  # CUDA's kernels want masks in multiples of eight.

        # Masks are added to attention scores: 0 shows a key and -inf hides it.
        lengths = torch.tensor([len(source) for source in sources]).view(slides, 1, 1, 1)
        self._padding = torch.where(torch.arange(longest) < lengths, 0.0, -torch.inf).to(**like)
        self._itself = torch.eye(beams).log().to(**like)
        self._ancestry = torch.empty(slides, 1, beams, 0, **like)
        self._past = torch.empty(slides, layers, 2, heads, max_length * beams, width, **like)
        self._source = torch.zeros(slides, layers, 2, heads, longest, width, **like)

        group = 1 if bart.runtime.device.type == "cpu" else 16  # One slide's states fit a CPU's cache.
        for start in range(0, slides, group):
            self._encode(sources, slice(start, start + group))

    def _encode(self, sources: Sequence[Sequence[int]], group: slice) -> None:
        tokens = pad_sequence([torch.tensor(source) for source in sources[group]], batch_first=True)
        length = tokens.shape[1]
        padded = any(len(source) < length for source in sources[group])
        states = self._bart.embed_source(tokens.to(self._source.device), slice(length))
        with sdpa_kernel(_KERNELS):
            for layer in self._bart.encoder:
                states = layer(states, self._padding[group, ..., :length] if padded else None)
        for depth, layer in enumerate(self._bart.decoder):
            keys_values = layer.attend_source.split(layer.project_source(states))
            self._source[group, depth, :, :, :length] = keys_values.transpose(0, 1)

    def next_logits(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Extend the beams `parents` by `tokens`, both (slides, beams), and score every next token."""
        inherited = self._ancestry.take_along_dim(parents[:, None, :, None], dim=2)
        self._ancestry = torch.cat([inherited, self._itself.expand(len(tokens), 1, -1, -1)], dim=3)
        pasts = self._past[..., : self._ancestry.shape[3], :].movedim(0, 2)
        sources = self._source.movedim(0, 2)
        states = self._bart.embed_target(tokens, self._step)
        with sdpa_kernel(_KERNELS):
            for layer, past, source in zip(self._bart.decoder, pasts, sources, strict=True):
                states = layer(states, past, self._ancestry, source, self._padding)
        self._step += 1
        logits: Tensor = self._bart.predict(states)
        return logits

    def keep(self, rows: list[int]) -> None:
        """Go on with these slides only, in this order. Each stays in its row or moves to a vacated one."""
        written = self._past[..., : self._ancestry.shape[3], :]
        for new, old in enumerate(rows):
            if new != old:
                written[new], self._source[new] = written[old], self._source[old]
        self._past, self._source = self._past[: len(rows)], self._source[: len(rows)]
        self._ancestry, self._padding = self._ancestry[rows], self._padding[rows]
