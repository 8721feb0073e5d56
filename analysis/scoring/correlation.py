"""How well each metric agrees with a study's raters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from analysis.analyses import needs_a_look
from analysis.scores import score_ranges, stored_scores, unscored_questions
from analysis.scoring.models import Score
from analysis.scoring.storing import start_scoring
from annotation.cohorts import find_cohort
from annotation.models import Kind, Plan, Study
from annotation.rating.models import Submission
from d2s_eval.corpus.models import Task
from d2s_eval.design.protocol import Design
from d2s_eval.engine.metrics.names import metrics_of
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from generation.models import Output

FEWEST_SYSTEMS = 3  # Any two are in perfect agreement or disagreement.
COLUMNS = {
    "rater": "submission__rater",
    "paper": "slot__output__item__paper",
    "item": "slot__output__item",
    "system": "slot__output__version",
    "output": "slot__output",
    "score": "number",
}


def start_scoring_study(study: Study, kind: str = Kind.REAL, design: int | None = None) -> Job | None:
    plan = _finished_plan(study, kind, design)
    return start_scoring(study.workspace.corpora.get(name=plan.design.corpus), plan.versions.all())


def study_correlations(study: Study, kind: str = Kind.REAL, design: int | None = None) -> dict[str, Any]:
    """Correlate each metric with the outputs' mean ratings, and with the systems' standings.

    Every score on a scale or a slider counts, except those of excluded raters. Where lower is better, the scores
    are reversed, so that a positive correlation always means agreement.
    """
    plan = _finished_plan(study, kind, design)
    raters = plan.raters.filter(kind=kind)
    submissions = Submission.objects.filter(rater__in=raters.filter(exclusion=""))
    rating_design = plan.design_as(Design)
    ranges = score_ranges(rating_design)
    by_dimension: dict[str, list[Sequence[object]]] = defaultdict(list)
    is_rated = Q()
    for ratings in stored_scores(rating_design, submissions):
        is_rated |= Q(pk__in=ratings.values("slot__output"))
        for name, *row, score in ratings.values_list("name", *COLUMNS.values()):
            by_dimension[name].append((*row, -score if ranges[name].lower_is_better else score))

    rated = Output.objects.filter(is_rated)
    fields = ("output", "output__version", "output__item__paper", "output__item", "values")
    scores = list(Score.objects.filter(output__in=rated).order_by("output").values_list(*fields))
    task = Task.SUMMARY if rated.filter(item__task=Task.SUMMARY).exists() else Task.SLIDE
    unscored = rated.count() - len(scores)
    return {
        "study": study.name,
        "corpus": plan.design.corpus,
        "task": task.value,
        "trial": None if kind == Kind.REAL else kind,
        "raters": len({row[0] for rows in by_dimension.values() for row in rows}),
        "excluded_raters": raters.exclude(exclusion="").count(),
        "outputs": len(scores),
        "unscored": unscored,
        "left_out": unscored_questions(rating_design),
        "dimensions": [
            {
                "name": name,
                "lower_is_better": each.lower_is_better,
                "metrics": _correlate(scores, by_dimension[name], metrics_of(task)),
            }
            for name, each in ranges.items()
            if by_dimension[name] and not unscored
        ],
    }


def _finished_plan(study: Study, kind: str, design: int | None) -> Plan:
    if needs_a_look(study, kind):
        raise Refusal(
            f"Answers to {study} are still coming in. Metrics are set against them once every place is "
            "finished, or the study is closed."
        )
    plan = find_cohort(study, kind, design).plan
    if plan is None or not plan.raters.filter(kind=kind, exclusion="", submissions__isnull=False).exists():
        raise Refusal(f"{study} has no answers from {kind} raters who are not excluded.")
    if not score_ranges(plan.design_as(Design)):
        raise Refusal(f"Metrics are set against raters' scores, and {study} has no scale or slider.")
    return plan


def _correlate(scores: list[Any], ratings: list[Sequence[object]], names: list[str]) -> dict[str, Any]:
    # Imported here, since the scientific stack is slow to load.
    import numpy as np
    import pandas as pd

    from analysis.scoring.sheets import as_row, cluster, means_by
    from d2s_eval.engine.metrics.intervals import spearman
    from d2s_eval.stats.comparison import standings_of
    from d2s_eval.stats.frames import read_scores

    frame = pd.DataFrame(ratings, columns=list(COLUMNS))
    mean_ratings = frame.groupby("output")["score"].mean().to_dict()
    standings = {
        row["system"]: row["estimate"] for row in standings_of(read_scores(frame, "score", "ratings"))
    }
    scores = [score for score in scores if score[0] in mean_ratings]
    table = np.array([[mean_ratings[output], *as_row(values, names)] for output, *_, values in scores])
    papers = [cluster(paper, item) for _, _, paper, item, _ in scores]
    versions = [version for _, version, *_ in scores]
    systems = means_by(versions, table)
    # Rounding keeps equal standings tied.
    systems[:, 0] = np.round([standings[str(version)] for version in dict.fromkeys(versions)], 9)
    return {
        name: {
            "outputs": spearman(table[:, 0], table[:, column], papers),
            "systems": spearman(systems[:, 0], systems[:, column], range(len(systems)))["value"]
            if np.isfinite(systems[:, column]).sum() >= FEWEST_SYSTEMS
            else None,
        }
        for column, name in enumerate(names, 1)
    }
