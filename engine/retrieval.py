"""Finding the passages and keywords for a slide's title (section 4.2 of the paper)."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import bm25s
import faiss
from torch.nn.functional import normalize

from engine.encoder import Encoder, load_encoder
from engine.keywords import Heading, keyword_tree, keywords_for
from engine.passages import Passage, cut_passages
from engine.runtime import Runtime
from engine.systems import Request, Settings
from readers.documents import Paper

PAPERS_IN_MEMORY = 64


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

    def provenance(self) -> dict[str, Any]:
        return {
            "keywords": self.keywords,
            "passages": [
                {"text": hit.passage.text, "heading": hit.passage.heading, "score": round(hit.score, 4)}
                for hit in self.hits
            ],
        }


class Bm25Index:
    def __init__(self, passages: list[Passage]) -> None:
        self._size = len(passages)
        words = [self._words(passage.text) for passage in passages]
        self._vocabulary = set().union(*words)
        self._index = bm25s.BM25()
        if self._vocabulary:
            self._index.index(words, show_progress=False)

    def scores(self, title: str) -> dict[int, float]:
        words = [word for word in self._words(title) if word in self._vocabulary]
        return dict(enumerate(self._index.get_scores(words).tolist() if words else [0.0] * self._size))

    @staticmethod
    def _words(text: str) -> list[str]:
        return list(bm25s.tokenize(text, return_ids=False, show_progress=False)[0])


class DenseIndex:
    """Scores alpha (title · text) + (1 - alpha) (title · heading), as one product with a mixed vector."""

    def __init__(self, passages: list[Passage], encoder: Encoder, alpha: float, cache_dir: Path) -> None:
        self._encoder = encoder
        texts = [passage.text for passage in passages]
        headings = [passage.heading or passage.text for passage in passages]
        text_vectors, heading_vectors = normalize(encoder.encode_once(texts + headings, cache_dir)).chunk(2)
        self._index = faiss.IndexFlatIP(text_vectors.shape[1])
        self._index.add((alpha * text_vectors + (1 - alpha) * heading_vectors).numpy())

    def scores(self, title: str) -> dict[int, float]:
        query = normalize(self._encoder.encode([title])).numpy()
        scores, positions = self._index.search(query, self._index.ntotal)
        return dict(zip(positions[0].tolist(), scores[0].tolist(), strict=True))


class Retriever:
    def __init__(self, settings: Settings, runtime: Runtime, cache_dir: Path) -> None:
        self._settings = settings
        self._cache_dir = cache_dir
        # The embedder is small, and rounding it would reorder close passages from one machine to the next.
        exact = Runtime(runtime.device, "float32")
        self._encoder = None if settings["method"] == "bm25" else load_encoder(settings, exact)
        self._read = lru_cache(PAPERS_IN_MEMORY)(self._index_paper)

    def retrieve(self, request: Request) -> Context:
        tree, passages, index = self._read(request.paper)
        scores = index.scores(request.title)
        # Ties, as between passages under one heading, go to the earlier passage.
        best = sorted(scores, key=lambda position: (-scores[position], position))[: self._settings["top_k"]]
        hits = [Hit(passages[position], position, scores[position]) for position in best]
        return Context(request.title, keywords_for(request.title, tree), hits)

    def _index_paper(self, paper: Paper) -> tuple[list[Heading], list[Passage], Bm25Index | DenseIndex]:
        passages = cut_passages(paper, self._settings["passage_sentences"])
        index = (
            DenseIndex(passages, self._encoder, self._settings["alpha"], self._cache_dir)
            if self._encoder
            else Bm25Index(passages)
        )
        return keyword_tree(paper), passages, index
