"""The trained part of the dense retriever: 128-dimensional vectors for titles, texts and headings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from d2s_eval.engine.figures import FigureScorer, Gallery
from d2s_eval.engine.passages import Passage

DIMENSIONS = 128


@dataclass(frozen=True)
class PassageVectors:
    """A paper's passages, as the base model sees them. Each row has length 1."""

    texts: Tensor
    headings: Tensor  # A passage with no heading has its text here too.

    @classmethod
    def of(cls, passages: Sequence[Passage], encode: Callable[[list[str]], Tensor]) -> Self:
        texts = [passage.text for passage in passages]
        headings = [passage.heading or passage.text for passage in passages]
        return cls(*normalize(encode(texts + headings)).chunk(2))


class RetrieverHead(nn.Module):
    """The retriever's head: one shared projection, and a learnt correction for each kind of text."""

    def __init__(self, projection: Tensor) -> None:
        super().__init__()
        self.projection = nn.Buffer(projection)
        self.corrections = nn.ModuleDict(
            {kind: _correction(projection) for kind in ("title", "text", "heading")}
        )
        self.figures = FigureScorer(projection.shape[1])

    @classmethod
    def untrained(cls, width: int) -> Self:
        """Build a head that leaves the base model's vectors as they are."""
        return cls(torch.eye(width)).eval().requires_grad_(False)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        head = cls(weights["projection"])
        head.load_state_dict(weights)
        return head.eval().requires_grad_(False)

    def forward(self, vectors: Tensor, *kinds: str) -> Tensor:
        return sum((self.corrections[kind](vectors) for kind in kinds), start=vectors @ self.projection.T)

    def titles(self, vectors: Tensor) -> Tensor:
        return self.forward(vectors, "title")

    def texts(self, vectors: Tensor) -> Tensor:
        return self.forward(vectors, "text")

    def passages(self, vectors: PassageVectors, alpha: float) -> Tensor:
        """Return vectors whose product with a title is alpha (title · text) + (1 - alpha) (title · heading)."""
        return alpha * self.texts(vectors.texts) + (1 - alpha) * self.forward(
            vectors.headings, "text", "heading"
        )

    def score_figures(self, title: str, vector: Tensor, gallery: Gallery) -> Tensor:
        """Score each figure for a title. `vector` is the base model's embedding of the title and its keywords."""
        similarity = self.texts(gallery.vectors[0]) @ self.titles(vector)
        return self.figures.forward(title, vector, gallery, similarity.detach())


def _correction(projection: Tensor) -> nn.Module:
    linear = nn.Linear(projection.shape[1], projection.shape[0])
    nn.init.zeros_(linear.weight)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.Dropout(0.2), linear)
