"""bertsummext: the slide is the best-scoring retrieved sentences (after Liu and Lapata, 2019)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.retrieval import Context, Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.sentence_scorer import Candidates, SentenceScorer, texts_to_encode, words
from d2s_eval.engine.settings import ExtractiveSettings
from d2s_eval.engine.systems import Draft, Request
from d2s_eval.engine.trained import TrainedWeights

VECTORS_KEPT = 4096  # The sentences of a dozen papers or more.

Shortlist = dict[int, str]  # Sentences, by their place among those retrieved.


class ExtractiveWriter:
    batch_size = 16

    def __init__(self, settings: ExtractiveSettings, runtime: Runtime, cache_dir: Path) -> None:
        self._count = settings["sentences"]
        self._shortlisted = settings.get("shortlist")
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)
        if (weights := TrainedWeights.named_in(settings, cache_dir)) is None:
            raise ValueError("bertsummext cannot run before it is trained.")
        self._encoder = load_encoder(settings, runtime, weights)
        self._scorer = SentenceScorer.from_weights(weights.head())
        self._provenance = runtime.provenance()
        self._vectors: dict[str, torch.Tensor] = {}  # The most recently used come last.

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for start, contexts in self._retriever.in_batches(requests, self.batch_size):
            titles = self._encode({context.title for context in contexts})
            shortlists = [self._shortlist(context, titles[context.title]) for context in contexts]
            vectors = titles | self._encode({text for each in shortlists for text in each.values()})
            for index, (context, shortlist) in enumerate(zip(contexts, shortlists, strict=True), start):
                picked = self._pick(context, shortlist, vectors)
                text = "\n".join(" ".join(sentence.split()) for sentence in picked)
                yield index, Draft(text, context.provenance() | self._provenance)

    def _shortlist(self, context: Context, title: torch.Tensor) -> Shortlist:
        """Choose the sentences that are worth BERT's time. Given one vector for all, the head goes by its cues."""
        alike = Candidates.of(context, dict.fromkeys(texts_to_encode([context]), title))
        best = self._scorer([alike]).argsort(descending=True, stable=True)[: self._shortlisted]
        return {place: alike.sentences[place] for place in sorted(best.tolist())}

    def _pick(self, context: Context, shortlist: Shortlist, vectors: dict[str, torch.Tensor]) -> list[str]:
        """Pick from the shortlist. The head still sees the other sentences, each as the shortlist's mean."""
        mean = torch.stack([vectors[text] for text in shortlist.values()]).mean(dim=0)
        read = {text: vectors[text] for text in (context.title, *shortlist.values())}
        scores = self._scorer(
            [Candidates.of(context, dict.fromkeys(texts_to_encode([context]), mean) | read)]
        )
        return pick_sentences(list(shortlist.values()), scores[list(shortlist)], self._count)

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
