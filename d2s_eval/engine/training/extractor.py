"""Training bertsummext to pick the retrieved sentences that come closest to the author's slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from d2s_eval.engine.retrieval import Context, Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.sentence_scorer import Candidates, SentenceScorer, texts_to_encode
from d2s_eval.engine.settings import ExtractiveSettings
from d2s_eval.engine.systems import Request
from d2s_eval.engine.training.base import Base
from d2s_eval.engine.training.loop import Trainer
from d2s_eval.engine.training.oracle import greedy_oracle
from d2s_eval.engine.training.recipes import Recipe
from d2s_eval.readers.documents import Talk


@dataclass(frozen=True)
class Example:
    context: Context
    labels: Tensor  # 1 for each sentence that the oracle picks.


class ExtractorTrainer(Trainer[Example]):
    def __init__(
        self, settings: ExtractiveSettings, recipe: Recipe, runtime: Runtime, cache_dir: Path, folder: Path
    ) -> None:
        self._count = settings["sentences"]
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)
        self._base = Base(settings, recipe.tunes_base, runtime, cache_dir)
        self._scorer = SentenceScorer(self._base.width)
        self.model = nn.ModuleList([self._base, self._scorer])

    def examples(self, talk: Talk) -> list[Example]:
        contexts = [self._retriever.retrieve(Request(talk.paper, slide.title)) for slide in talk.deck]
        texts = texts_to_encode(contexts)
        vectors = dict(zip(texts, self._base.pretrained(texts), strict=True))
        examples = []
        for slide, context in zip(talk.deck, contexts, strict=True):
            sentences = Candidates.of(context, vectors).sentences
            labels = torch.zeros(len(sentences))
            labels[greedy_oracle(sentences, "\n".join(slide.lines), self._count)] = 1
            examples.append(Example(context, labels))
        return examples

    def loss(self, batch: Sequence[Example]) -> Tensor:
        texts = texts_to_encode([example.context for example in batch])
        vectors = dict(zip(texts, self._base(texts), strict=True))
        logits = self._scorer([Candidates.of(example.context, vectors) for example in batch])
        return binary_cross_entropy_with_logits(logits, torch.cat([example.labels for example in batch]))

    def weights(self) -> dict[str, Tensor]:
        return self._scorer.state_dict() | self._base.weights()
