"""Choosing whose answers a request is about."""

from rest_framework import serializers

from annotation.cohorts import KINDS, Cohort
from annotation.models import Kind
from d2s_eval.api.inputs import Input


class CohortQuery(Input):
    data = serializers.ChoiceField(  # type: ignore[assignment]
        [kind.value for kind in KINDS],
        default=Kind.REAL.value,
        source="kind",
        help_text="The kind of raters whose answers to use.",
    )
    design = serializers.IntegerField(
        default=None,
        min_value=1,
        help_text="The number of a trial's design, from `trials/`. The default is the latest that they took.",
    )


class TrialSerializer(serializers.Serializer[Cohort]):
    data = serializers.CharField(source="kind.value")  # type: ignore[assignment]
    design = serializers.IntegerField()
    is_earlier = serializers.BooleanField(
        help_text="True if the study's design has changed since this trial."
    )
    raters = serializers.IntegerField(source="joined")
