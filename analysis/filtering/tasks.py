"""The jobs that apply the filter.

Each applies the one that is in use when it runs, so their order does not matter. Their further arguments only
tell jobs apart.
"""

from django.db import transaction
from django.urls import reverse

from analysis.filtering.in_use import current_version, load_filter, lock
from analysis.filtering.training_sets import filter_corpus
from annotation.labelling.models import Line
from annotation.models import Plan
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import BATCH
from d2s_eval.jobs.queueing import Outcome, Progress


def apply(progress: Progress, corpus_id: int, **_: object) -> Outcome:
    corpus = Corpus.objects.filter(pk=corpus_id).first()
    if corpus is None:
        return Outcome("The corpus has been deleted.")
    return Outcome(str(filter_corpus(progress, corpus)), reverse("filters"), "See the filter")


def score(progress: Progress, plan_id: int, **_: object) -> None:
    plan = Plan.objects.filter(pk=plan_id).first()
    if plan is None:  # The project was redesigned or deleted.
        return
    workspace = plan.study.workspace
    version = current_version(workspace)
    model = load_filter(version)
    unlabelled = Line.objects.filter(plan=plan, is_random=False, evidence__isnull=False, assignments=None)
    lines = list(unlabelled.only("plan", "text", "matches"))
    for start in range(0, len(lines), BATCH):
        progress(start, len(lines))
        batch = lines[start : start + BATCH]
        scores = model.score_matched([line.text for line in batch], [line.matches for line in batch])
        for line, probability in zip(batch, scores, strict=True):
            line.probability = probability
        with transaction.atomic():
            lock(workspace)
            if current_version(workspace) != version:  # The promotion has queued a job of its own.
                return
            Line.objects.bulk_update(batch, ["probability"])
    progress(len(lines), len(lines))
