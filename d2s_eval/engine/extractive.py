"""bertsummext: the slide is the best-scoring retrieved sentences (after Liu and Lapata, 2019)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.sentence_scorer import Candidates, SentenceScorer, texts_to_encode, words
from d2s_eval.engine.settings import ExtractiveSettings
from d2s_eval.engine.systems import Draft, Request
from d2s_eval.engine.trained import TrainedWeights

VECTORS_KEPT = 4096  # The sentences of a dozen papers or more.


class ExtractiveWriter:
    batch_size = 16

    def __init__(self, settings: ExtractiveSettings, runtime: Runtime, cache_dir: Path) -> None:
        self._count = settings["sentences"]
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)
        if (weights := TrainedWeights.named_in(settings, cache_dir)) is None:
            raise ValueError("bertsummext cannot run before it is trained.")
        self._encoder = load_encoder(settings, runtime, weights)
        self._scorer = SentenceScorer.from_weights(weights.head())
        self._provenance = runtime.provenance()
        self._vectors: dict[str, torch.Tensor] = {}  # The most recently used come last.

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for start, contexts in self._retriever.in_batches(requests, self.batch_size):
            vectors = self._encode(set(texts_to_encode(contexts)))
            for index, context in enumerate(contexts, start):
                candidates = Candidates.of(context, vectors)
                picked = pick_sentences(candidates.sentences, self._scorer([candidates]), self._count)
                text = "\n".join(" ".join(sentence.split()) for sentence in picked)
                yield index, Draft(text, context.provenance() | self._provenance)

    def _encode(self, texts: set[str]) -> dict[str, torch.Tensor]:
        """Encode the texts that no recent batch had, since a paper's slides retrieve the same passages."""
        vectors = {text: self._vectors.pop(text) for text in sorted(texts) if text in self._vectors}
        if new := sorted(texts - vectors.keys()):
            vectors.update(zip(new, self._encoder.encode(new), strict=True))
        self._vectors = dict(list((self._vectors | vectors).items())[-VECTORS_KEPT:])
        return vectors


def pick_sentences(sentences: Sequence[str], scores: torch.Tensor, count: int) -> list[str]:
    """Take the best sentences that share no trigram with a better one, and keep them in their order."""
    picked: list[int] = []
    seen: set[tuple[str, ...]] = set()
    for index in scores.argsort(descending=True, stable=True).tolist():
        tokens = words(sentences[index])
        # A sentence of under three words counts as one trigram, so that it too is never repeated.
        trigrams = {tuple(tokens[start : start + 3]) for start in range(max(1, len(tokens) - 2))}
        if len(picked) < count and seen.isdisjoint(trigrams):
            picked.append(index)
            seen |= trigrams
    return [sentences[index] for index in sorted(picked)]
