"""Sections 6 and 8 of the D2S paper: how much of a slide each method retrieves, and whether it finds its figures."""

from typing import TYPE_CHECKING, Any

from django.conf import settings

from analysis.scoring.scope import Scope
from d2s_eval.corpus.models import Corpus, Item
from d2s_eval.engine.metrics.recall import figure_chance, figure_hit, idf_recall
from d2s_eval.engine.settings import RetrieverSettings
from d2s_eval.engine.systems import RETRIEVERS, Request
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from d2s_eval.readers.documents import Paper
from generation.tasks import require_models
from generation.versions import DEFAULT_RETRIEVER, retriever_settings
from generation.weights import fetch_weights

if TYPE_CHECKING:
    from d2s_eval.engine.retrieval import Retriever

BASELINE = "bm25"
BOUNDS = ("longest", "oracle")  # They show what length alone gains, and what seeing the reference gains.
METHODS = (*(method for method in RETRIEVERS if method not in BOUNDS), *BOUNDS)
TOP = (1, 3, 5)
COLUMNS = ("idf_recall", "words", *(f"{name}_at_{k}" for name in ("p", "chance") for k in TOP))


def start_retrieval(scope: Scope) -> Job | None:
    """Queue the methods whose present settings have not been scored on these items, or return None."""
    if not scope.items.with_document().exists():
        raise Refusal(
            f"Retrieval needs whole papers, and {scope} has none. `d2s-eval corpus import` brings them."
        )
    if missing := {method: recipe for method, (recipe, stored) in _methods(scope).items() if not stored}:
        return enqueue(
            score_retrieval,
            workspace=scope.corpus.workspace,
            queue=Queue.GPU,
            title=f"Score retrieval on {scope}",
            corpus_id=scope.corpus.pk,
            split=scope.split,
            papers=list(scope.papers),
            recipes=missing,
        )
    return None


def retrieval_scores(scope: Scope) -> dict[str, Any]:
    """Report the methods' stored scores. A method that was retrained since is `unscored` again."""
    import numpy as np

    from d2s_eval.engine.metrics.intervals import differences, means

    methods = _methods(scope)
    found = {method: stored for method, (_, stored) in methods.items() if stored}
    tables = {method: np.array(stored["rows"], dtype=float) for method, stored in found.items()}
    rows = []
    for method, table in tables.items():
        recipe, papers, gain = methods[method][0], found[method]["papers"], None
        if method != BASELINE and BASELINE in tables:
            (gain,) = differences(table[:, :1], tables[BASELINE][:, :1], papers)
        rows.append(
            {
                "method": method,
                "fine_tuned": bool(recipe.get("weights_sha256")) if "model" in recipe else None,
                "slides_with_figures": int(np.isfinite(table[:, -1]).sum()),
                "metrics": dict(zip(COLUMNS, means(table, papers), strict=True)),
                "idf_recall_over_bm25": gain,
            }
        )
    return {
        **scope.describe(),
        "items": scope.items.with_document().count(),
        "methods": rows,
        "unscored": [method for method in methods if method not in found],
    }


def score_retrieval(
    progress: Progress, corpus_id: int, split: str, papers: list[str], recipes: dict[str, RetrieverSettings]
) -> None:
    """Score each method that is not stored yet, and store it as soon as it is finished."""
    require_models()
    from d2s_eval.engine.retrieval import Retriever
    from d2s_eval.engine.runtime import Runtime

    scope = Scope(Corpus.objects.get(pk=corpus_id), split, papers)
    talks = scope.items.with_document().order_by().values("paper").distinct().count()
    for number, (method, recipe) in enumerate(recipes.items()):
        fingerprint = scope.fingerprint(method, recipe)
        if scope.stored(fingerprint):
            continue
        fetch_weights(recipe)
        retriever = Retriever(recipe, Runtime.fastest(), settings.MODEL_CACHE_DIR)
        result: dict[str, list[Any]] = {"papers": [], "rows": []}
        for done, (paper, items) in enumerate(scope.talks(with_figures=True), number * talks):
            progress(done, len(recipes) * talks)
            result["papers"] += [paper.key] * len(items)
            result["rows"] += [_score_slide(retriever, method, paper, item) for item in items]
        scope.store(method, fingerprint, result)
    progress(len(recipes) * talks, len(recipes) * talks)


def _score_slide(retriever: "Retriever", method: str, paper: Paper, item: Item) -> list[float | None]:
    """Compute one slide's value for each of `COLUMNS`."""
    request = Request(paper, item.title, reference=item.reference if method == "oracle" else "")
    row: list[float | None] = [None, None]
    if item.reference:
        context = retriever.retrieve(request).text
        row = [idf_recall(context, item.reference), len(context.split())]
    # The dense methods rank figures alike, and the others cannot.
    if item.figures and method == DEFAULT_RETRIEVER:
        ranked = [figure.name for figure in retriever.rank_figures(request)]
        shown = sum(figure.name in item.figures for figure in paper.figures)
        row += [float(figure_hit(ranked, item.figures, k)) for k in TOP]
        row += [figure_chance(len(paper.figures), shown, k) for k in TOP]
    return row + [None] * (len(COLUMNS) - len(row))


def _methods(scope: Scope) -> dict[str, tuple[RetrieverSettings, dict[str, Any] | None]]:
    recipes = {method: retriever_settings(scope.corpus.workspace, method) for method in METHODS}
    return {
        method: (recipe, scope.stored(scope.fingerprint(method, recipe)))
        for method, recipe in recipes.items()
    }
