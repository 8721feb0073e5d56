"""Scoring outputs, once each. Only a worker does it, since spaCy loads torch."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db.models import Max, QuerySet

from analysis.scoring.models import Score
from d2s_eval.corpus.models import Corpus, Paper
from d2s_eval.corpus.storing import BATCH
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from generation.models import Output, SystemVersion

if TYPE_CHECKING:
    from d2s_eval.engine.metrics.novelty import Source


def start_scoring(corpus: Corpus, versions: Iterable[SystemVersion] | None = None) -> Job | None:
    """Queue the scoring of these versions' outputs, by default every version's. Return None if all are scored."""
    if versions is None:
        versions = SystemVersion.objects.filter(system__workspace=corpus.workspace_id)
    ids = sorted(version.pk for version in versions)
    if last := _unscored(corpus.pk, ids).aggregate(last=Max("pk"))["last"]:
        return enqueue(
            score_outputs,
            workspace=corpus.workspace,
            queue=Queue.CPU,
            title=f"Score outputs in {corpus}",
            corpus_id=corpus.pk,
            version_ids=ids,
            last_output=last,  # So that a job which began before that output was stored is not joined.
        )
    return None


def unfinished_jobs(corpus: Corpus) -> list[Job]:
    """List the latest job of each kind of scoring, if it is under way or has failed."""
    jobs = corpus.workspace.jobs.filter(task__startswith="scoring.", arguments__corpus_id=corpus.pk)
    latest = jobs.order_by().values("task").annotate(last=Max("pk")).values("last")
    return list(Job.objects.filter(pk__in=latest, status__in=[*Job.ACTIVE, Job.Status.FAILED]))


def score_outputs(progress: Progress, corpus_id: int, version_ids: list[int], last_output: int) -> None:
    from d2s_eval.engine.metrics.measuring import measure
    from d2s_eval.engine.metrics.novelty import Source, paper_text

    @lru_cache(1)  # Outputs come paper by paper.
    def source_of(paper_id: int | None, text: str) -> "Source | None":
        if not text and (paper := Paper.objects.filter(pk=paper_id or 0, content__isnull=False).first()):
            text = paper_text(paper.document)
        return Source(text) if text else None

    order = ("item__paper", "item")
    ids = list(
        _unscored(corpus_id, version_ids)
        .filter(pk__lte=last_output)
        .order_by(*order)
        .values_list("pk", flat=True)
    )
    for start in range(0, len(ids), BATCH):
        progress(start, len(ids))
        batch = Output.objects.filter(pk__in=ids[start : start + BATCH]).order_by(*order)
        rows = batch.values_list("pk", "text", "item__reference", "item__task", "item__paper", "item__source")
        scores = [
            Score(output_id=pk, values=measure(text, reference, source_of(paper, source), task))
            for pk, text, reference, task, paper, source in rows
        ]
        Score.objects.bulk_create(scores, ignore_conflicts=True)
    progress(len(ids), len(ids))


def _unscored(corpus_id: int, version_ids: list[int]) -> QuerySet[Output]:
    return Output.objects.filter(item__corpus=corpus_id, version__in=version_ids, score=None)
