"""Writing slides from the title and the paper alone or, in deck mode, with the deck's other titles too."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from d2s_eval.engine.deckwriter.ranker import Query, Ranker
from d2s_eval.engine.deckwriter.reading import Reading
from d2s_eval.engine.deckwriter.selection import Menu, fill
from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import DeckWriterSettings
from d2s_eval.engine.systems import Draft, Request
from d2s_eval.engine.trained import TrainedWeights
from d2s_eval.readers.documents import Paper

PAPERS_IN_MEMORY = 32
TITLES_IN_MEMORY = 1024


class DeckWriter:
    batch_size = 128  # Several papers' worth, so that each core has one to read.

    def __init__(self, settings: DeckWriterSettings, runtime: Runtime, cache_dir: Path) -> None:
        if (weights := TrainedWeights.named_in(settings, cache_dir)) is None:
            raise ValueError("deckwriter cannot run before it is trained.")
        self._ranker = Ranker.from_weights(weights.head())
        self._encoder = load_encoder(settings, runtime)
        self._reads_deck = settings["reads_deck"]
        self._runtime, self._provenance = runtime, runtime.provenance()
        self._cache_dir = cache_dir
        self._read = lru_cache(PAPERS_IN_MEMORY)(self._read_afresh)
        self._embed = lru_cache(TITLES_IN_MEMORY)(self._embed_afresh)
        self._plan = lru_cache(PAPERS_IN_MEMORY)(self._plan_afresh)

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for start in range(0, len(requests), self.batch_size):
            by_paper = defaultdict(list)
            for index, request in enumerate(requests[start : start + self.batch_size], start):
                by_paper[request.paper].append((index, request))
            yield from chain(*self._runtime.side_by_side(self._write_each, list(by_paper.values())))

    def _write_each(self, requests: list[tuple[int, Request]]) -> list[tuple[int, Draft]]:
        return [(index, self._draft(request)) for index, request in requests]

    def _draft(self, request: Request) -> Draft:
        titles, place = request.deck() if self._reads_deck else ((request.title,), 0)
        reading, _ = self._read(request.paper)
        bullets = [reading.bullets[number] for number in self._plan(request.paper, titles)[place]]
        sources = [reading.sources[source] for source, _ in bullets]
        evidence = [{"text": source.sentence, "heading": source.heading} for source in sources]
        return Draft("\n".join(text for _, text in bullets), {"evidence": evidence} | self._provenance)

    def _plan_afresh(self, paper: Paper, titles: tuple[str, ...]) -> list[list[int]]:
        """Plan a whole deck at once, so that a slide is the same whichever others are requested with it."""
        reading, menu = self._read(paper)
        vectors = torch.cat([self._embed(title) for title in titles])
        forecasts = [
            self._ranker.forward(
                Query.of(reading, title, vectors[place]),
                reading.deck_features(vectors, place) if len(titles) > 1 else None,
            )
            for place, title in enumerate(titles)
        ]
        return fill(menu, forecasts)

    def _read_afresh(self, paper: Paper) -> tuple[Reading, Menu]:
        reading = Reading(paper, partial(self._encoder.encode_once, cache_dir=self._cache_dir))
        return reading, Menu(reading)

    def _embed_afresh(self, title: str) -> Tensor:
        """Embed one title alone, since the padding of a batch could tip a close choice."""
        return normalize(self._encoder.encode([title]))
