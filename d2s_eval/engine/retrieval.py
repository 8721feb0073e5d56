"""Finding the passages, keywords and figures for a slide's title (sections 4.2 and 4.4 of the paper)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, cast

import bm25s
from torch import Tensor
from torch.nn.functional import normalize

from d2s_eval.engine import vector_search
from d2s_eval.engine.dense import PassageVectors, RetrieverHead
from d2s_eval.engine.encoder import Encoder, load_encoder
from d2s_eval.engine.figures import Gallery
from d2s_eval.engine.keywords import Heading, keyword_tree, keywords_for
from d2s_eval.engine.metrics.pairwise import rouge_scores
from d2s_eval.engine.passages import Passage, cut_passages
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import DenseRetrieverSettings, RetrieverSettings
from d2s_eval.engine.systems import Request
from d2s_eval.engine.trained import TrainedWeights
from d2s_eval.readers.documents import Figure, Paper

PAPERS_IN_MEMORY = 64

Scores = dict[int, float]  # By a passage's position.


@dataclass(frozen=True)
class Hit:
    passage: Passage
    position: int  # Among the paper's passages.
    score: float


@dataclass(frozen=True)
class Context:
    """All that a system may know when it writes a slide."""

    title: str
    keywords: list[str]
    hits: list[Hit]  # Best first.

    @property
    def text(self) -> str:
        return " ".join(hit.passage.text for hit in self.hits)

    def parts(self) -> dict[str, str]:
        return {"title": self.title, "keywords": ", ".join(self.keywords), "context": self.text}

    def provenance(self) -> dict[str, Any]:
        return {
            "keywords": self.keywords,
            "passages": [
                {"text": hit.passage.text, "heading": hit.passage.heading, "score": round(hit.score, 4)}
                for hit in self.hits
            ],
        }


class Index:
    """One paper, ready to be searched."""

    def __init__(self, paper: Paper, settings: RetrieverSettings) -> None:
        self.paper, self.settings = paper, settings
        self.passages = cut_passages(paper, settings["passage_sentences"])
        self.tree: list[Heading] = keyword_tree(paper)

    def scores(self, request: Request) -> Scores:
        raise NotImplementedError

    def search(self, request: Request) -> list[Hit]:
        scores = self.scores(request)
        # Ties, as between passages under one heading, go to the earlier passage.
        best = sorted(scores, key=lambda position: (-scores[position], position))[: self.settings["top_k"]]
        return [Hit(self.passages[position], position, scores[position]) for position in best]


class Bm25Index(Index):
    def __init__(self, paper: Paper, settings: RetrieverSettings) -> None:
        super().__init__(paper, settings)
        words = [self._words(passage.text) for passage in self.passages]
        self._vocabulary = set().union(*words)
        self._index = bm25s.BM25()
        if self._vocabulary:
            self._index.index(words, show_progress=False)

    def scores(self, request: Request) -> Scores:
        words = [word for word in self._words(request.title) if word in self._vocabulary]
        return dict(
            enumerate(self._index.get_scores(words).tolist() if words else [0.0] * len(self.passages))
        )

    @staticmethod
    def _words(text: str) -> list[str]:
        return list(bm25s.tokenize(text, return_ids=False, show_progress=False)[0])


class LongestIndex(Index):
    """A baseline that ranks passages by their length alone."""

    def scores(self, request: Request) -> Scores:
        return {position: len(passage.text.split()) for position, passage in enumerate(self.passages)}


class OracleIndex(Index):
    """An upper bound: the closest sentence by ROUGE to each line of the author's slide (section 8)."""

    def search(self, request: Request) -> list[Hit]:
        sentences = [
            (position, Passage(passage.heading, (sentence,)))
            for position, passage in enumerate(self.passages)
            for sentence in passage.sentences
        ]
        lines = request.reference.splitlines() or [request.title]
        closeness = rouge_scores(lines, [sentence.text for _, sentence in sentences]).mean(axis=2)
        best = {int(row.argmax()): float(row.max()) for row in closeness}
        return [Hit(sentences[index][1], sentences[index][0], score) for index, score in best.items()]


class DenseIndex(Index):
    def __init__(
        self,
        paper: Paper,
        settings: DenseRetrieverSettings,
        encoder: Encoder,
        head: RetrieverHead,
        cache_dir: Path,
    ) -> None:
        super().__init__(paper, settings)
        self._encoder, self._head = encoder, head
        self._vectors = PassageVectors.of(self.passages, partial(encoder.encode_once, cache_dir=cache_dir))
        self._mixed = head.passages(self._vectors, settings["alpha"]).numpy()

    def scores(self, request: Request) -> Scores:
        [query] = self._head.titles(self._embed([request.title])).numpy()
        return vector_search.search(self._mixed, query)

    def figure_scores(self, title: str) -> list[float]:
        [vector] = self._embed([extended_title(title, self.tree)])
        return list(self._head.score_figures(title, vector, self._gallery).tolist())

    @cached_property
    def _gallery(self) -> Gallery:
        captions = self._embed([figure.caption for figure in self.paper.figures])
        return Gallery.of(
            self.paper.figures, captions, self.passages, self._vectors.texts, self._vectors.headings
        )

    def _embed(self, texts: list[str]) -> Tensor:
        return normalize(self._encoder.encode(texts))


def extended_title(title: str, tree: list[Heading]) -> str:
    return ", ".join([title, *keywords_for(title, tree)])


class Retriever:
    def __init__(self, settings: RetrieverSettings, runtime: Runtime, cache_dir: Path) -> None:
        plain = {"bm25": Bm25Index, "longest": LongestIndex, "oracle": OracleIndex}.get(settings["method"])
        index = plain or self._dense(cast(DenseRetrieverSettings, settings), runtime, cache_dir)
        self._read = lru_cache(PAPERS_IN_MEMORY)(partial(index, settings=settings))

    @staticmethod
    def _dense(settings: DenseRetrieverSettings, runtime: Runtime, cache_dir: Path) -> Callable[..., Index]:
        weights = TrainedWeights.named_in(settings, cache_dir)
        encoder = load_encoder(settings, runtime.exact(), weights)
        width = encoder.model.config.hidden_size
        head = RetrieverHead.from_weights(weights.head()) if weights else RetrieverHead.untrained(width)
        return partial(DenseIndex, encoder=encoder, head=head, cache_dir=cache_dir)

    def retrieve(self, request: Request) -> Context:
        index = self._read(request.paper)
        return Context(request.title, keywords_for(request.title, index.tree), index.search(request))

    def in_batches(self, requests: Sequence[Request], size: int) -> Iterator[tuple[int, list[Context]]]:
        """Yield the index of each batch's first request, and the batch's contexts."""
        for start in range(0, len(requests), size):
            yield start, list(map(self.retrieve, requests[start : start + size]))

    def rank_figures(self, request: Request) -> list[Figure]:
        """Rank all the paper's figures and tables, best first."""
        index, figures = self._read(request.paper), request.paper.figures
        if not isinstance(index, DenseIndex):
            raise ValueError("Only the dense retrievers rank figures.")
        scores = index.figure_scores(request.title) if figures else []
        return [figures[place] for place in sorted(range(len(figures)), key=lambda place: -scores[place])]
