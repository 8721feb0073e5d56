"""The number that a stored rating stands for. A rating stores its point on the scale, counted from 1."""

from typing import Any

from django.db.models import BigIntegerField, Case, FloatField, QuerySet, When

from annotation.rating.models import Rating
from d2s_eval.design.protocol import Design


def with_values(ratings: QuerySet[Rating], design: Design) -> QuerySet[Any]:
    """Add each rating's `value`, which is what exports, reports and pages show as its score."""
    values = design.scale_values
    are_whole = all(isinstance(value, int) and abs(value) < 2**63 for value in values)
    points = [
        When(score=point, then=value if are_whole else float(value))
        for point, value in enumerate(values, start=1)
    ]
    return ratings.annotate(
        value=Case(*points, output_field=BigIntegerField() if are_whole else FloatField())
    )
