"""BART's forward pass, arranged for beam search.

transformers treats every beam as its own sequence: it copies the encoder's keys and values for each, and
reshuffles its whole cache at every step. Here the beams of a slide are the queries of one attention call.
They share the encoder's keys and values, and a mask picks each beam's ancestors from one cache.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence
from transformers import BartForConditionalGeneration

from d2s_eval.engine.attention import attend
from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.trained import TrainedWeights

_STEPS_BETWEEN_SWEEPS = 12
_TOKENS_IN_CACHE = 256  # On a CPU, the wide states of this many tokens stay in the cache between operations.


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    linear.weight, linear.bias = nn.Parameter(weight), nn.Parameter(bias)
    return linear


def _fused(*linears: nn.Linear) -> nn.Linear:
    return _linear(torch.cat([one.weight for one in linears]), torch.cat([one.bias for one in linears]))


def _aligned(length: int) -> int:
    """Round up to a multiple of eight, which CUDA's kernels need for masks."""
    return -(-length // 8) * 8


def _in_pieces(function: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
    if states.is_cuda:
        return function(states)
    return torch.cat([function(piece) for piece in torch.split(states, _TOKENS_IN_CACHE, dim=1)], dim=1)


class Attention(nn.Module):
    """Attention, its output projection, the residual connection and the norm."""

    def __init__(self, stock: Any, norm: nn.LayerNorm) -> None:
        super().__init__()
        self.head_shape = (stock.num_heads, stock.head_dim)
        self.out, self.norm = stock.out_proj, norm

    def split(self, projected: Tensor) -> Tensor:
        """Reshape (slides, tokens, parts * width) to (parts, slides, heads, tokens, head width)."""
        return projected.view(*projected.shape[:2], -1, *self.head_shape).permute(2, 0, 3, 1, 4)

    def forward(self, states: Tensor, queries: Tensor, keys_values: Tensor, mask: Tensor | None) -> Tensor:
        mixed = attend(queries, keys_values[0], keys_values[1], mask)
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
    def forward(self, states: Tensor, mask: Tensor | None, key_dtype: torch.dtype) -> Tensor:
        projected = self.attend.split(_in_pieces(self.project, states))
        keys_values = projected[1:].to(key_dtype, memory_format=torch.contiguous_format)
        return _in_pieces(self.feed_forward, self.attend(states, projected[0], keys_values, mask))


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
    """BART for inference. It takes over the weights of a stock model, which must not be used afterwards."""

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

    def encode(self, sources: Sequence[Sequence[int]]) -> Tensor:
        """Return the encoder's last states, padded to the longest source."""
        tokens = pad_sequence([torch.tensor(source) for source in sources], batch_first=True)
        length = tokens.shape[1]
        mask = self.padding(sources, length) if any(len(source) < length for source in sources) else None
        states: Tensor = self.embed_source(tokens.to(self.runtime.device), slice(length))
        for layer in self.encoder:
            states = layer(states, mask, self.runtime.key_dtype)
        return states

    def padding(self, sources: Sequence[Sequence[int]], length: int) -> Tensor:
        """Build a mask to add to attention scores: 0 shows a key and -inf hides it."""
        lengths = torch.tensor([len(source) for source in sources]).view(-1, 1, 1, 1)
        mask = torch.where(torch.arange(length) < lengths, 0.0, -torch.inf)
        return mask.to(self.runtime.device, self.runtime.key_dtype)


def stock_bart(checkpoint: Checkpoint, new_tokens: int = 0, weights: TrainedWeights | None = None) -> Any:
    model = BartForConditionalGeneration.from_pretrained(checkpoint.folder())
    if new_tokens:
        model.resize_token_embeddings(model.config.vocab_size + new_tokens)
    if weights:
        weights.merge_into(model)
    return model


@lru_cache(2)
def load_bart(
    checkpoint: Checkpoint, runtime: Runtime, new_tokens: int = 0, weights: TrainedWeights | None = None
) -> Bart:
    return Bart(stock_bart(checkpoint, new_tokens, weights), runtime)


class Decoder:
    """The state of decoding one batch of slides."""

    def __init__(self, bart: Bart, sources: Sequence[Sequence[int]], beams: int, max_length: int) -> None:
        self._bart = bart
        self._step = 0
        like: dict[str, Any] = {"device": bart.runtime.device, "dtype": bart.runtime.dtype}
        layers, slides = len(bart.decoder), len(sources)
        heads, width = bart.decoder[0].attend.head_shape
        longest = _aligned(max(map(len, sources)))

        self._padding = bart.padding(sources, longest)
        self._itself = torch.eye(beams).log().to(**like)
        self._ancestry = torch.empty(slides, 1, beams, 0, **like)
        self._past = torch.empty(layers, 2, slides, heads, max_length * beams, width, **like)
        self._source = self._padding.new_zeros(layers, 2, slides, heads, longest, width)

        group = 1 if bart.runtime.device.type == "cpu" else 16  # One slide's states fit a CPU's cache.
        for start in range(0, slides, group):
            states = bart.encode(sources[start : start + group])
            for source, layer in zip(self._source, bart.decoder, strict=True):
                keys_values = layer.attend_source.split(_in_pieces(layer.project_source, states))
                source[:, start : start + group, :, : states.shape[1]] = keys_values

    def next_logits(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Extend the beams `parents` by `tokens`, both (slides, beams), and score every next token."""
        self._ancestry = self._ancestry.take_along_dim(parents[:, None, :, None], dim=2)
        if self._step and self._step % _STEPS_BETWEEN_SWEEPS == 0:
            self._sweep()
        self._ancestry = torch.cat([self._ancestry, self._itself.expand(len(tokens), 1, -1, -1)], dim=3)
        pasts = self._past[..., : self._ancestry.shape[3], :]
        states = self._bart.embed_target(tokens, self._step)
        for layer, past, source in zip(self._bart.decoder, pasts, self._source, strict=True):
            states = layer(states, past, self._ancestry, source, self._padding)
        self._step += 1
        logits: Tensor = self._bart.predict(states)
        return logits

    def _sweep(self) -> None:
        """Drop the tokens that no beam descends from. Beams soon share a past, so that is most of them."""
        in_use = (self._ancestry == 0).any(dim=2)[:, 0]
        kept = in_use.byte().argsort(descending=True, stable=True)[
            :, : _aligned(int(in_use.sum(dim=1).max()))
        ]
        self._ancestry = self._ancestry.take_along_dim(kept[:, None, None], dim=3)
        columns = kept[:, None, :, None].expand(2, -1, self._past.shape[3], -1, self._past.shape[5])
        for past in self._past:
            past[..., : kept.shape[1], :] = past.gather(3, columns)

    def keep(self, rows: list[int]) -> None:
        """Go on with these slides only, in this order. Each stays in its row or moves to a vacated one."""
        written = self._past[..., : self._ancestry.shape[3], :]
        for new, old in enumerate(rows):
            if new != old:
                written[:, :, new], self._source[:, :, new] = written[:, :, old], self._source[:, :, old]
        self._past, self._source = self._past[:, :, : len(rows)], self._source[:, :, : len(rows)]
        self._ancestry, self._padding = self._ancestry[rows], self._padding[rows]
