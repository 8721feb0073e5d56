"""Running the models for a deck. This is the one module of the package that needs torch."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from d2s_eval.engine.presenting.evidence import bullets_of
from d2s_eval.engine.presenting.focusing import Bullets, Focus
from d2s_eval.engine.presenting.outline import topics_named
from d2s_eval.engine.presenting.slides import Written
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import RetrieverSettings
from d2s_eval.engine.systems import Request, Settings, Unavailable, load_writer
from d2s_eval.readers.documents import Paper


class Drafter:
    """A system for the bullets, and a dense retriever for the figures."""

    def __init__(self, system: Settings, retriever: RetrieverSettings, cache_dir: Path) -> None:
        self._writer = load_writer(system, cache_dir=cache_dir)
        self._retriever = Retriever(retriever, Runtime.fastest(), cache_dir)

    def write(
        self, paper: Paper, titles: Sequence[str], places: Iterable[int]
    ) -> Iterator[tuple[int, Written]]:
        """Write the slides at these indices among the titles, and yield each with its index when finished."""
        wanted, focus, topics = list(places), Focus(paper), topics_named(paper, titles)
        requests = [Request(paper, titles[at], deck_titles=tuple(titles), deck_place=at) for at in wanted]
        for index, draft in self._writer.write(requests):
            topic = topics[wanted[index]]
            if failure := draft.provenance.get("failure"):
                raise Unavailable(f"“{topic.title}” could not be written. {failure}")
            bullets = focus.applied(bullets_of(draft, paper), topic, partial(self._write_one, topic.title))
            figures = self._retriever.rank_figures(requests[index]) if paper.figures else ()
            yield wanted[index], Written(topic.title, bullets, tuple(figures))

    def _write_one(self, title: str, paper: Paper) -> Bullets:
        [(_, draft)] = self._writer.write([Request(paper, title)])
        return bullets_of(draft, paper)
