"""Training the dense retriever.

The paper's loss tells a title's own slide from slides with other titles. That alone teaches little from 136
papers, so over a frozen base two more are added: to find the passages that hold the slide's words, and the
figures that it shows.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from d2s_eval.engine.dense import DIMENSIONS, PassageVectors, RetrieverHead
from d2s_eval.engine.figures import Gallery
from d2s_eval.engine.keywords import keyword_tree
from d2s_eval.engine.passages import cut_passages
from d2s_eval.engine.retrieval import extended_title
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import DenseRetrieverSettings
from d2s_eval.engine.training.base import Base
from d2s_eval.engine.training.loop import Trainer
from d2s_eval.engine.training.recipes import Recipe
from d2s_eval.engine.words import content_words
from d2s_eval.readers.documents import AuthorSlide, Talk

SHARPNESS = 10  # Products of unit vectors are too close together to be logits.
TARGET_SHARPNESS = 20
WEIGHT_OF_SLIDES = 0.2  # Beside the passages' loss.


@dataclass(frozen=True)
class Example:
    title: str
    content: str
    passages: PassageVectors
    wanted_passages: Tensor  # A probability for each.
    gallery: Gallery | None  # None where the slide shows no figure.
    query: str  # For figures: the title and its keywords.
    wanted_figures: Tensor


class RetrieverTrainer(Trainer[Example]):
    def __init__(
        self,
        settings: DenseRetrieverSettings,
        recipe: Recipe,
        runtime: Runtime,
        cache_dir: Path,
        folder: Path,
    ) -> None:
        self._retrieval, self._slides_only = settings, recipe.tunes_base
        self._base = Base(settings, recipe.tunes_base, runtime.exact(), cache_dir)
        self._head = RetrieverHead(torch.zeros(min(DIMENSIONS, self._base.width), self._base.width))
        self.model = nn.ModuleList([self._base, self._head])

    def examples(self, talk: Talk) -> list[Example]:
        paper, tree = talk.paper, keyword_tree(talk.paper)
        passages = cut_passages(paper, self._retrieval["passage_sentences"])
        vectors = PassageVectors.of(passages, self._base.pretrained)
        captions = [figure.caption for figure in paper.figures]
        texts = [
            (slide.title, " ".join(slide.lines), extended_title(slide.title, tree)) for slide in talk.deck
        ]
        encoded = normalize(self._base.pretrained([*captions, *(text for each in texts for text in each)]))
        gallery = None
        if captions:
            gallery = Gallery.of(
                paper.figures, encoded[: len(captions)], passages, vectors.texts, vectors.headings
            )

        words = [content_words(passage.text) for passage in passages]
        examples = []
        for slide, (title, content, query) in zip(talk.deck, texts, strict=True):
            wanted = (TARGET_SHARPNESS * _coverage(slide, words)).softmax(0)
            shown = torch.tensor([float(figure.name in slide.figures) for figure in paper.figures])
            examples.append(
                Example(
                    title,
                    content,
                    vectors,
                    wanted,
                    gallery if shown.any() else None,
                    query,
                    shown / shown.sum(),
                )
            )
        return examples

    def start(self, train: Sequence[Example]) -> None:
        """Project on the directions in which the training papers differ most."""
        papers = {id(example.passages): example.passages.texts for example in train}
        vectors = torch.cat([*papers.values(), *(example.passages.headings[:1] for example in train)])
        directions = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.T.flip(0)
        self._head.projection.copy_(directions[: len(self._head.projection)])

    def loss(self, batch: Sequence[Example]) -> Tensor:
        titles = SHARPNESS * self._head.titles(self._embed([example.title for example in batch]))
        contents = self._head.texts(self._embed([example.content for example in batch]))
        names = [example.title.casefold() for example in batch]
        same_title = torch.tensor([[one == other for other in names] for one in names]).fill_diagonal_(False)
        slides = cross_entropy(
            (titles @ contents.T).masked_fill(same_title, -torch.inf), torch.arange(len(batch))
        )
        if self._slides_only:
            return slides

        losses = []
        for example, title in zip(batch, titles, strict=True):
            scores = self._head.passages(example.passages, self._retrieval["alpha"]) @ title
            losses.append(cross_entropy(scores, example.wanted_passages))
            if example.gallery:
                scores = self._head.score_figures(
                    example.title, self._embed([example.query])[0], example.gallery
                )
                losses.append(cross_entropy(scores, example.wanted_figures))
        return WEIGHT_OF_SLIDES * slides + torch.stack(losses).sum() / len(batch)

    def weights(self) -> dict[str, Tensor]:
        return self._head.state_dict() | self._base.weights()

    def _embed(self, texts: list[str]) -> Tensor:
        return normalize(self._base(texts))


def _coverage(slide: AuthorSlide, passages: list[set[str]]) -> Tensor:
    """Return each passage's share of the slide's words that are in the paper. Rare words count more."""
    wanted = content_words(" ".join(slide.lines))
    spread = Counter(word for passage in passages for word in sorted(passage & wanted))
    rarity = {word: math.log1p(len(passages) / count) for word, count in spread.items()}
    found = [sum(weight for word, weight in rarity.items() if word in passage) for passage in passages]
    return torch.tensor(found) / (sum(rarity.values()) or 1.0)
