"""How well each metric agrees with a study's raters."""

from collections import defaultdict
from typing import Any

from django.db.models import Avg

from analysis.analyses import needs_a_look
from analysis.scoring.models import Score
from analysis.scoring.storing import start_scoring
from annotation.models import Kind, Plan, Study
from annotation.rating.models import Rating
from annotation.rating.monitoring import plan_with_answers
from d2s_eval.corpus.models import Task
from d2s_eval.engine.metrics.names import metrics_of
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from generation.models import Output

FEWEST_SYSTEMS = 3  # Any two are in perfect agreement or disagreement.


def start_scoring_study(study: Study, kind: str = Kind.REAL) -> Job | None:
    plan = _finished_plan(study, kind)
    return start_scoring(study.workspace.corpora.get(name=plan.design.corpus), plan.versions.all())


def study_correlations(study: Study, kind: str = Kind.REAL) -> dict[str, Any]:
    """Spearman's correlation of each metric with an output's mean rating, by raters who are not excluded."""
    plan = _finished_plan(study, kind)
    raters = plan.raters.filter(kind=kind)
    ratings = Rating.objects.filter(submission__rater__in=raters.filter(exclusion=""))
    mean_ratings: dict[str, dict[int, float]] = defaultdict(dict)
    for dimension, output, mean in ratings.values_list("dimension", "slot__output").annotate(Avg("score")):
        mean_ratings[dimension][output] = mean

    rated = Output.objects.filter(pk__in=ratings.values("slot__output"))
    fields = ("output", "output__version", "output__item__paper", "output__item", "values")
    scores = list(Score.objects.filter(output__in=rated).order_by("output").values_list(*fields))
    task = Task.SUMMARY if rated.filter(item__task=Task.SUMMARY).exists() else Task.SLIDE
    unscored = rated.count() - len(scores)
    return {
        "study": study.name,
        "corpus": plan.design.corpus,
        "task": task.value,
        "trial": None if kind == Kind.REAL else kind,
        "raters": ratings.values("submission__rater").distinct().count(),
        "excluded_raters": raters.exclude(exclusion="").count(),
        "outputs": len(scores),
        "unscored": unscored,
        "dimensions": [
            {
                "name": dimension.name,
                "metrics": _correlate(scores, mean_ratings[dimension.name], metrics_of(task)),
            }
            for dimension in plan.design.dimensions
            if mean_ratings[dimension.name] and not unscored
        ],
    }


def _finished_plan(study: Study, kind: str) -> Plan:
    if needs_a_look(study, kind):
        raise Refusal(
            f"Answers to {study} are still coming in. Metrics are set against them once every place is "
            "finished, or the study is closed."
        )
    plan = plan_with_answers(study, kind)
    if plan is None or not plan.raters.filter(kind=kind, exclusion="", submissions__isnull=False).exists():
        raise Refusal(f"{study} has no answers from {kind} raters who are not excluded.")
    return plan


def _correlate(scores: list[Any], mean_ratings: dict[int, float], names: list[str]) -> dict[str, Any]:
    import numpy as np

    from analysis.scoring.sheets import as_row, cluster, means_by
    from d2s_eval.engine.metrics.intervals import spearman

    scores = [score for score in scores if score[0] in mean_ratings]
    table = np.array([[mean_ratings[output], *as_row(values, names)] for output, *_, values in scores])
    papers = [cluster(paper, item) for _, _, paper, item, _ in scores]
    systems = means_by((version for _, version, *_ in scores), table)
    return {
        name: {
            "outputs": spearman(table[:, 0], table[:, column], papers),
            "systems": spearman(systems[:, 0], systems[:, column], range(len(systems)))["value"]
            if np.isfinite(systems[:, column]).sum() >= FEWEST_SYSTEMS
            else None,
        }
        for column, name in enumerate(names, 1)
    }
