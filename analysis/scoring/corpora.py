"""Tables 1 and 2 of the D2S paper: how long titles and references are, and how far they are from the source."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from analysis.scoring.scope import Scope, splits_of
from d2s_eval.corpus.models import Corpus
from d2s_eval.engine.metrics.names import NOVELTY, WORDS
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue

NAME = "statistics"


def start_statistics(corpus: Corpus) -> Job | None:
    """Queue the measuring of a corpus's statistics, or return None if they are known already."""
    if not corpus.items.with_document().exists():
        raise Refusal(f"{corpus} has no whole papers with slides. `d2s-eval corpus import` brings them.")
    if all(_stored(scope) for scope in _scopes(corpus)):
        return None
    title = f"Describe {corpus}"
    return enqueue(describe, workspace=corpus.workspace, queue=Queue.CPU, title=title, corpus_id=corpus.pk)


def corpus_statistics(corpus: Corpus, split: str = "") -> dict[str, Any]:
    stored = {scope.split: _stored(scope) for scope in _scopes(corpus) if split in ("", scope.split)}
    return {
        "corpus": corpus.name,
        "splits": [{"split": name or None} | found for name, found in stored.items() if found],
        "unmeasured": None in stored.values(),
    }


def describe(progress: Progress, corpus_id: int) -> None:
    scopes = _scopes(Corpus.objects.get(pk=corpus_id))
    for done, scope in enumerate(scopes):
        progress(done, len(scopes))
        scope.store(NAME, scope.fingerprint(NAME), _describe(scope))
    progress(len(scopes), len(scopes))


def _describe(scope: Scope) -> dict[str, Any]:
    from d2s_eval.engine.metrics.measuring import measure
    from d2s_eval.engine.metrics.novelty import Source, paper_text
    from d2s_eval.engine.metrics.words import paper_tokens

    papers = slides = 0
    values: dict[str, dict[str, list[float]]] = {"title": defaultdict(list), "content": defaultdict(list)}
    for paper, items in scope.talks():
        papers, slides, source = papers + 1, slides + len(items), Source(paper_text(paper))
        for item in items:
            for part, text in (("title", item.title), ("content", item.reference)):
                values[part]["tokens"].append(len(paper_tokens(" ".join(text.split()))))
                for name, value in measure(text, source=source).items():
                    values[part][name].append(value)
    return {"papers": papers, "slides": slides} | {
        part: {name: fmean(found[name]) if found[name] else None for name in (WORDS, "tokens", *NOVELTY)}
        for part, found in values.items()
    }


def _scopes(corpus: Corpus) -> list[Scope]:
    return [Scope(corpus, split) for split in splits_of(corpus) or [""]]


def _stored(scope: Scope) -> dict[str, Any] | None:
    return scope.stored(scope.fingerprint(NAME))
