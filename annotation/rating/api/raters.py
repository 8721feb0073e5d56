"""Watching the raters of a rating study."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

from annotation.api.cohorts import CohortQuery
from annotation.api.raters import RaterSerializer
from annotation.cohorts import find_cohort
from annotation.models import Rater
from annotation.payment import with_prolific_id
from annotation.places import release_silent
from annotation.rating import monitoring
from annotation.rating.lookups import get_rating_study
from d2s_eval.api.inputs import OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Raters")


class RatersQuery(CohortQuery):
    participant = OptionalText(help_text="Only the rater with this Prolific ID.")


class Counts(serializers.DictField):
    child = serializers.IntegerField()

    def to_representation(self, value: Any) -> dict[Any, Any]:
        return super().to_representation(dict(value))


class StageSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    state = serializers.ChoiceField(["to_come", "open", "looked_at", "not_needed"])
    places = serializers.IntegerField(help_text="The most, for a stage that has not opened.")
    finished = serializers.IntegerField()
    systems = serializers.IntegerField(allow_null=True)
    open_pairs = serializers.IntegerField(allow_null=True, help_text="How many its look left open.")


class OpenPairSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    a = serializers.CharField()
    b = serializers.CharField()


class StagesSerializer(serializers.Serializer[Any]):
    stage = serializers.IntegerField()
    most_places = serializers.IntegerField()
    is_stopped = serializers.BooleanField()
    stages = StageSerializer(many=True)
    pairs = serializers.IntegerField(allow_null=True, help_text="Null until the first look.")
    open_pairs = OpenPairSerializer(many=True, help_text="Those that the last look left open.")
    retired = serializers.ListField(child=serializers.CharField())
    review = JobSerializer(allow_null=True, help_text="The job that applies the rule, until it has done so.")


class ProgressSerializer(serializers.Serializer[monitoring.Progress]):
    places = serializers.IntegerField()
    finished = serializers.IntegerField()
    at_work = serializers.IntegerField()
    free = serializers.IntegerField()
    flagged = serializers.IntegerField()
    rounds = serializers.IntegerField()
    median_seconds = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField()
    coverage = Counts(help_text="For each number of ratings, how many items have it.")
    counted = serializers.CharField(help_text="“outputs” in place of “items” where rounds show subsets.")
    funnel = Counts()
    departures = Counts()
    stages = StagesSerializer(allow_null=True, help_text="For the real raters of a study in stages.")


@api.get("studies/<slug:name>/progress/", takes=CohortQuery, returns=ProgressSerializer)
def read_progress(
    request: ResearcherRequest, name: str, kind: str, design: int | None
) -> monitoring.Progress:
    """Get how far the raters have come. Nothing here says who leads, so watching it cannot bias the study."""
    if plan := find_cohort(get_rating_study(request, name), kind, design).plan:
        return monitoring.progress(plan, kind)
    raise Http404("The study is a draft, so it has no places yet.")


@api.get("studies/<slug:name>/raters/", takes=RatersQuery, lists=RaterSerializer)
def list_raters(
    request: ResearcherRequest, name: str, kind: str, design: int | None, participant: str
) -> QuerySet[Rater]:
    cohort = find_cohort(get_rating_study(request, name), kind, design)
    if cohort.plan:
        release_silent(cohort.plan)
    return monitoring.with_quality(with_prolific_id(cohort.raters, participant))
