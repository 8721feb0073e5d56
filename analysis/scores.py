"""The scores that raters gave on scales and sliders, in each question's own numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, FloatField, QuerySet, When

from annotation.rating.models import Answer, Rating, Submission
from d2s_eval.design.protocol import Design
from d2s_eval.design.scales import scale_values
from d2s_eval.questions.tables import SCORES
from d2s_eval.stats.schema import Question

BAD_POINTS = 2  # By default, this many of a scale's points are bad scores.
BAD_SHARE = 0.4  # And this share of a slider's range.


@dataclass(frozen=True)
class Range:
    """A question's worst and best score, and the score that bad ones fall short of by default."""

    worst: float
    best: float
    limit: float

    @property
    def lower_is_better(self) -> bool:
        return self.best < self.worst

    def merit(self, score: float) -> float:
        """Put a score between 0 for the worst and 1 for the best, so that any two questions compare."""
        return (score - self.worst) / (self.best - self.worst)


def score_ranges(design: Design) -> dict[str, Range]:
    """Return the range of each question that gives outputs a score, by the question's name."""
    ranges = {}
    for name, summary in _summaries(design).items():
        is_reversed = summary.get("lower_is_better", False)
        if "labels" in summary:
            points = sorted(scale_values(summary["labels"]), reverse=is_reversed)
            ranges[name] = Range(points[0], points[-1], points[min(BAD_POINTS, len(points) - 1)])
        elif "range" in summary:
            worst, best = sorted(summary["range"], reverse=is_reversed)
            ranges[name] = Range(worst, best, plain(round(worst + BAD_SHARE * (best - worst), 6)))
    return ranges


def unscored_questions(design: Design) -> list[str]:
    """Name the listed questions that give outputs no score."""
    scored = score_ranges(design)
    return [each.name for each in design.questions if each.name not in scored]


def stored_scores(design: Design, submissions: QuerySet[Submission]) -> Sequence[QuerySet[Any]]:
    """Return a query for each table that holds scores. A row has a `slot`, its question's `name` and a `number`."""
    summaries, scored = _summaries(design), score_ranges(design)
    stores = {each.name: each.store for each in design.asked if each.name in scored}
    points = [  # A rating stores its point on the scale, counted from 1.
        When(dimension=name, score=point, then=float(value))
        for name, store in stores.items()
        if store == "ratings"
        for point, value in enumerate(scale_values(summaries[name]["labels"]), start=1)
    ]
    queries: list[QuerySet[Any]] = []
    if points:
        ratings = Rating.objects.annotate(
            name=F("dimension"), number=Case(*points, output_field=FloatField())
        )
        queries.append(ratings)
    if names := [name for name, store in stores.items() if store == "answers"]:
        queries.append(
            Answer.objects.filter(question__in=names).annotate(name=F("question"), number=F("value"))
        )
    return [each.filter(submission__in=submissions) for each in queries]


def plain(number: float) -> float:
    """Drop a whole number's decimal point."""
    return int(number) if number == int(number) else number


def _summaries(design: Design) -> dict[str, Question]:
    return {each.name: each.summary() for each in design.asked if each.table == SCORES}
