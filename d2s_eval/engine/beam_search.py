"""Beam search that gives the tokens of transformers' `generate`, with all its work on the model's device.

Early stopping is on, and the first and last tokens are forced, as in BART's own generation config.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor

from d2s_eval.engine.bart import Bart, Decoder

_UNUSED = -1e9  # The score of the beams that start as copies of the first.


@dataclass(frozen=True)
class Decoding:
    """Beam search's options. Each means what it does in transformers, so lengths count special tokens."""

    num_beams: int
    no_repeat_ngram_size: int
    min_length: int
    max_length: int
    length_penalty: float


def batch_size(bart: Bart) -> int:
    """Choose a batch size that keeps a GPU busy or, on a CPU, loses little when a run is killed."""
    if bart.runtime.device.type != "cuda":
        return 8 * bart.runtime.lanes
    # A slide's keys and values take 100 MB, so this claims about a third of the card.
    memory: int = torch.cuda.get_device_properties(bart.runtime.device).total_memory
    return max(1, min(256, memory // 300_000_000))


def beam_search(bart: Bart, sources: Sequence[Sequence[int]], decoding: Decoding) -> list[list[int]]:
    """Return the best continuation of each source, special tokens included."""
    size = -(-len(sources) // bart.runtime.lanes)
    shares = [sources[start : start + size] for start in range(0, len(sources), size)]
    return list(chain(*bart.runtime.side_by_side(lambda share: _search(bart, share, decoding), shares)))


@torch.inference_mode()
def _search(bart: Bart, sources: Sequence[Sequence[int]], decoding: Decoding) -> list[list[int]]:
    beams, device, end = decoding.num_beams, bart.runtime.device, bart.config.eos_token_id
    decoder = Decoder(bart, sources, beams, decoding.max_length)
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in sources]
    live = list(range(len(sources)))  # The slide in each row of the tensors.
    sequences = torch.full((len(live), beams, 1), bart.config.decoder_start_token_id, device=device)
    parents = torch.zeros(len(live), beams, dtype=torch.long, device=device)
    scores = torch.full((len(live), beams), _UNUSED, device=device)
    scores[:, 0] = 0

    for length in range(1, decoding.max_length):
        log_probs = decoder.next_logits(sequences[..., -1], parents).log_softmax(-1, dtype=torch.float32)
        _constrain(log_probs, sequences, decoding, bart.config.bos_token_id, end)

        # Each beam can end in only one way, so twice as many candidates leave enough that go on.
        scores, choices = log_probs.add_(scores[..., None]).flatten(1).topk(2 * beams)
        parents, tokens = choices // log_probs.shape[2], choices % log_probs.shape[2]
        sequences = torch.cat([sequences.take_along_dim(parents[..., None], 1), tokens[..., None]], dim=2)
        ended = tokens == end

        # Reading from a GPU makes Python wait for it, so look only once a beam can have ended.
        if length >= min(decoding.min_length, decoding.max_length - 1):
            rows, ranks = ended[:, :beams].nonzero(as_tuple=True)
            final_scores = scores[rows, ranks] / length**decoding.length_penalty
            for row, score, sequence in zip(
                rows.tolist(), final_scores.tolist(), sequences[rows, ranks].tolist(), strict=True
            ):
                finished[live[row]].append((score, sequence))

        scores, going_on = scores.masked_fill(ended, -torch.inf).topk(beams)
        sequences, parents = sequences.take_along_dim(going_on[..., None], 1), parents.gather(1, going_on)

        kept = _fill_gaps([row for row, slide in enumerate(live) if len(finished[slide]) < beams])
        if not kept:
            break
        if len(kept) < len(live):
            decoder.keep(kept)
            live = [live[row] for row in kept]
            sequences, parents, scores = sequences[kept], parents[kept], scores[kept]

    return [max(candidates)[1] for candidates in finished]


def _constrain(log_probs: Tensor, sequences: Tensor, decoding: Decoding, start: int, end: int) -> None:
    length = sequences.shape[2]
    if 0 < decoding.no_repeat_ngram_size <= length:
        ngrams = sequences.unfold(2, decoding.no_repeat_ngram_size, 1)
        would_repeat = (ngrams[..., :-1] == ngrams[..., -1:, 1:]).all(dim=3)
        log_probs.scatter_add_(2, ngrams[..., -1], torch.where(would_repeat, -torch.inf, 0.0))
    if length < decoding.min_length:
        log_probs[..., end].fill_(-torch.inf)
    if length in (1, decoding.max_length - 1):
        log_probs.fill_(-torch.inf)[..., end if length == decoding.max_length - 1 else start].fill_(0)


def _fill_gaps(rows: list[int]) -> list[int]:
    """Order rows so that as few as possible move when they close up: [0, 2, 3] becomes [0, 3, 2]."""
    present = set(rows)
    beyond = (row for row in rows if row >= len(rows))
    return [row if row in present else next(beyond) for row in range(len(rows))]
