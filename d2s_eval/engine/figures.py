"""Recommending a paper's figures and tables for a slide's title (section 4.4 of the paper).

The paper compares the title with each caption. A trained scorer also weighs the passages that cite a figure,
the words that its caption shares with the title, and what sort of figure such titles tend to show.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from d2s_eval.engine.passages import Passage
from d2s_eval.engine.words import content_words
from d2s_eval.readers.documents import Figure

_LABEL = re.compile(r"\b(fig|tab)(?:ure|le)?s?\.?\s*(\d{1,3})\b", re.IGNORECASE)
_CUES = 5
_GAIN = 10  # These few weights must move further than the retriever's many, at the same learning rate.


@dataclass(frozen=True)
class Gallery:
    """A paper's figures, as the scorer sees them."""

    vectors: Tensor  # (3, figures, width): captions; the citing passages' texts; their headings.
    cues: Tensor  # (figures, _CUES)
    words: list[dict[str, float]]  # Each caption's, weighed by how few other captions have them.

    @classmethod
    def of(
        cls,
        figures: Sequence[Figure],
        captions: Tensor,
        passages: Sequence[Passage],
        texts: Tensor,
        headings: Tensor,
    ) -> Self:
        labels = [next(iter(_labels(figure.caption)), ("fig", 1)) for figure in figures]
        own = {figure.caption.strip() for figure in figures}
        cited = [[] if passage.text in own else _labels(passage.text) for passage in passages]
        citing = torch.tensor([[float(label in each) for each in cited] for label in labels])
        citations = citing.sum(dim=1, keepdim=True)
        contexts = [
            torch.where(citations > 0, normalize(citing @ each), captions) for each in (texts, headings)
        ]

        cues = []
        for figure, (kind, number), count in zip(figures, labels, citations[:, 0].tolist(), strict=True):
            is_table, lateness = kind == "tab", math.log(max(1, number)) - 1
            length = math.log1p(len(figure.caption.split())) - 3
            cues.append([is_table, lateness, is_table * lateness, math.log1p(count) - 0.7, length])

        words = [content_words(figure.caption) for figure in figures]
        spread = Counter(word for caption in words for word in caption)
        rarity = {
            word: math.log1p(len(words) / count) / math.log1p(len(words)) for word, count in spread.items()
        }
        weighed = [{word: rarity[word] for word in sorted(caption)} for caption in words]
        return cls(torch.stack([captions, *contexts]), torch.tensor(cues), weighed)

    def shared_words(self, title: str) -> Tensor:
        wanted = content_words(title)
        shared = [sum(weight for word, weight in caption.items() if word in wanted) for caption in self.words]
        return torch.tensor(shared) / math.sqrt(max(1, len(wanted)))


class FigureScorer(nn.Module):
    """A head that scores figures for a title. Untrained, it ranks them as the D2S paper does."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.evidence = nn.Parameter(torch.zeros(4))
        self.taste = nn.Linear(width, _CUES)
        nn.init.zeros_(self.taste.weight)
        nn.init.zeros_(self.taste.bias)

    def forward(self, title: str, vector: Tensor, gallery: Gallery, similarity: Tensor) -> Tensor:
        """Score each figure. `similarity` is the retriever's score between the title and each caption."""
        evidence = torch.cat([3 * gallery.vectors @ vector, gallery.shared_words(title)[None]])
        scores: Tensor = similarity + _GAIN * (self.evidence @ evidence + gallery.cues @ self.taste(vector))
        return scores


def _labels(text: str) -> list[tuple[str, int]]:
    return [(kind.lower(), int(number)) for kind, number in _LABEL.findall(text)]
