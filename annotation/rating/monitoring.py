"""A study's progress and its raters' flags. Nothing here says who leads, so it cannot bias when a study stops."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import Avg, Count, Q, QuerySet
from django.template.defaultfilters import pluralize

from annotation.models import Kind, Place, Plan, Rater, Study
from annotation.places import release_silent
from annotation.rating.models import Round, Submission
from annotation.rating.places import free_places
from annotation.rating.stages import Stages, describe_stages
from d2s_eval.design.protocol import PRACTICE, Design

Status = Rater.Status
# One odd round means little, so these are flagged once they mark half of a rater's rounds, and two at least.
HABITS = {
    "straight_line": "straight-lining",
    "speeding": "speeding",
    "contradictory": "rankings contradict ratings",
}


@dataclass(frozen=True)
class Progress:
    places: int
    finished: int
    at_work: int
    rounds: int
    median_seconds: float | None
    funnel: list[tuple[str, int]]
    departures: list[tuple[str, int]]
    coverage: list[tuple[int, int]]  # How many of the planned items have been rated how many times.
    items: int
    counted: str  # What `coverage` and `items` count: "items", or "outputs" where rounds show subsets.
    flagged: int
    free: int
    stages: Stages | None  # For the real raters of a study in stages.


def is_collecting(study: Study) -> bool:
    """Tell whether more real answers are expected."""
    if study.status not in (Study.Status.OPEN, Study.Status.PAUSED):
        return False
    if study.design_as(Design).budget:  # The rule closes it when no more are needed.
        return True
    finished = study.raters.filter(kind=Kind.REAL, status=Status.COMPLETE)
    return finished.count() < Place.objects.filter(plan=study.plan_id).count()


def with_quality(raters: QuerySet[Rater]) -> QuerySet[Any]:
    """Annotate raters with `rounds_done`, `mean_seconds`, and the counts that `flags` reads."""
    marks = {
        name: Count("submissions", Q(**{f"submissions__{name}": True}))
        for name in ("failed_attention", *HABITS)
    }
    counted = raters.annotate(
        rounds_done=Count("submissions"), mean_seconds=Avg("submissions__seconds"), **marks
    )
    return counted.defer("draft").order_by("kind", "number")


def flags(rater: Any) -> list[str]:
    """List the reasons to check a rater, who must come from `with_quality`."""
    found = [flag for name, flag in HABITS.items() if getattr(rater, name) >= max(2, rater.rounds_done / 2)]
    if rater.failed_attention:
        found.append(f"failed {rater.failed_attention} attention check{pluralize(rater.failed_attention)}")
    return [*found, *rater.general_flags]


def progress(plan: Plan, kind: str) -> Progress:
    release_silent(plan)
    raters = list(with_quality(plan.raters.filter(kind=kind)))
    statuses = Counter(rater.status for rater in raters)
    submissions = Submission.objects.filter(rater__plan=plan, rater__kind=kind)
    seconds = list(submissions.values_list("seconds", flat=True))
    counted, key = ("outputs", "slots__output") if plan.design_as(Design).shows_subsets else ("items", "item")
    rated = dict(submissions.filter(rater__exclusion="").values_list(f"round__{key}").annotate(Count("pk")))
    planned = Round.objects.filter(place__plan=plan).exclude(number=PRACTICE).values_list(key, flat=True)
    coverage = Counter(rated.get(each, 0) for each in planned.distinct())
    places = plan.places.count()
    is_staged = kind == Kind.REAL and bool(plan.stages)
    taken = statuses[Status.COMPLETE] + statuses[Status.ACTIVE]
    return Progress(
        places=places,
        free=free_places(plan).count() if is_staged else max(0, places - taken),
        stages=describe_stages(plan) if is_staged else None,
        finished=statuses[Status.COMPLETE],
        at_work=statuses[Status.ACTIVE],
        rounds=len(seconds),
        median_seconds=median(seconds) if seconds else None,
        funnel=[
            ("Consented", len(raters)),
            ("Did a round", sum(rater.rounds_done > 0 for rater in raters)),
            ("Finished", statuses[Status.COMPLETE]),
        ],
        departures=[
            (each.label, statuses[each]) for each in Status if each not in Rater.HOLDING and statuses[each]
        ],
        coverage=sorted(coverage.items()),
        items=coverage.total(),
        counted=counted,
        flagged=sum(bool(flags(rater)) for rater in raters),
    )
