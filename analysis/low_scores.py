"""Error analysis, as in section 9 of the D2S paper: the outputs that scored low, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from django.db import transaction
from django.db.models import Avg, Count, FloatField, Min, QuerySet

from analysis.models import Analysis, ErrorTag
from analysis.scores import with_values
from annotation.lifecycle import lock
from annotation.models import Plan, Study
from annotation.rating.models import Rating
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from generation.models import Output

LOW = 3
LOW_POINTS = 2  # By default, this many of the scale's points are low.
MAX_TAGS = 10
SUGGESTED_TAGS = ("off topic", "made up", "incomplete", "repetitive", "ungrammatical")


@dataclass(frozen=True)
class Case:
    output: Output
    scores: dict[str, list[float]]  # The scores are grouped by dimension.
    tags: list[str]


def default_limit(analysis: Analysis) -> float:
    """Return the number of the scale's third point, so that its two lowest points count as low."""
    values = sorted(_design(analysis).scale_values)
    return values[LOW_POINTS] if len(values) > LOW_POINTS else values[-1] + 1


def low_scoring(analysis: Analysis, *, under: float | None = None, system: str = "") -> QuerySet[Any]:
    """List the ids of the outputs with any score under the limit, worst mean first."""
    ratings = _counted_ratings(analysis)
    if system:
        ratings = ratings.filter(slot__output__version__system__name=system)
    by_output = ratings.values("slot__output").annotate(
        lowest=Min("value", output_field=FloatField()), mean=Avg("value")
    )
    low: QuerySet[Any] = by_output.filter(lowest__lt=default_limit(analysis) if under is None else under)
    return low.order_by("mean", "slot__output").values_list("slot__output", flat=True)


def cases(analysis: Analysis, study: Study, output_ids: Sequence[int]) -> list[Case]:
    outputs = (
        Output.objects.select_related("item__paper", "version__system")
        .defer("item__paper__content")
        .in_bulk(output_ids)
    )
    found = {pk: Case(outputs[pk], {}, []) for pk in output_ids}
    ratings = _counted_ratings(analysis).filter(slot__output__in=output_ids).order_by("pk")
    for output, dimension, score in ratings.values_list("slot__output", "dimension", "value"):
        found[output].scores.setdefault(dimension, []).append(score)
    for output, tag in study.error_tags.filter(output__in=output_ids).values_list("output", "tag"):
        found[output].tags.append(tag)
    return list(found.values())


@transaction.atomic
def change_tags(study: Study, output_id: int, seen: Iterable[str], tags: Iterable[str]) -> None:
    """Add and remove the tags that differ from those seen, and keep whatever others have changed since."""
    before, after = _tidied(seen), _tidied(tags)
    if before != after:
        lock(study)
        stored = set(study.error_tags.filter(output=output_id).values_list("tag", flat=True))
        set_tags(study, output_id, (stored - (before - after)) | (after - before))


@transaction.atomic
def set_tags(study: Study, output_id: int, tags: Iterable[str]) -> None:
    wanted = _tidied(tags)
    if len(wanted) > MAX_TAGS or any(len(tag) > 50 for tag in wanted):
        raise Refusal(f"An output can have {MAX_TAGS} tags, of at most 50 characters each.")
    if not Rating.objects.filter(slot__output=output_id, submission__rater__study=study).exists():
        raise Refusal("That output was not rated in this study.")
    study.error_tags.filter(output=output_id).exclude(tag__in=wanted).delete()
    rows = [ErrorTag(study=study, output_id=output_id, tag=tag) for tag in wanted]
    ErrorTag.objects.bulk_create(rows, ignore_conflicts=True)


def tag_counts(analysis: Analysis, study: Study) -> list[tuple[str, str, int]]:
    """Count the outputs of each system that have each tag."""
    tags = study.error_tags.filter(output__in=_counted_ratings(analysis).values("slot__output"))
    counts = (
        tags.values_list("tag", "output__version__system__name")
        .annotate(count=Count("pk"))
        .order_by("-count", "tag")
    )
    return [(tag, analysis.labels.get(system, system), count) for tag, system, count in counts]


def _tidied(tags: Iterable[str]) -> set[str]:
    return {" ".join(tag.replace("\x00", "").lower().split()) for tag in tags} - {""}


def _design(analysis: Analysis) -> Design:
    return cast(Plan, analysis.plan).design_as(Design)


def _counted_ratings(analysis: Analysis) -> QuerySet[Any]:
    raters = analysis.raters.filter(exclusion="")
    ratings = Rating.objects.filter(submission__rater__in=raters, submission__lte=analysis.last_submission)
    return with_values(ratings, _design(analysis))
