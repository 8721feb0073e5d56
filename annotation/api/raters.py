"""Recruiting raters, and watching them."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation import lifecycle, moderation, monitoring
from annotation.api.cohorts import CohortQuery
from annotation.cohorts import find_cohort
from annotation.models import Kind, Link, Rater
from annotation.payment import with_prolific_id
from annotation.personal_links import export_links, personal_links
from annotation.places import release_silent
from annotation.views.studies import get_study
from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input, OptionalText, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Raters")


class KindQuery(Input):
    data = serializers.ChoiceField(  # type: ignore[assignment]
        [Kind.REAL.value, Kind.PILOT.value, Kind.SIMULATED.value],
        default=Kind.REAL.value,
        source="kind",
        help_text="Whose answers.",
    )


class RatersQuery(CohortQuery):
    participant = OptionalText(help_text="Only the rater with this Prolific ID.")


class SharedLinksSerializer(serializers.Serializer[Any]):
    raters = serializers.CharField(
        allow_null=True, help_text="Null where the study recruits by personal links."
    )
    pilot = LinkField(source="pilot.get_absolute_url")


class PeopleInput(Input):
    people = Texts(help_text="A name or an address for each link.")


class PersonalLinkSerializer(serializers.ModelSerializer[Link]):
    url = LinkField(source="get_absolute_url")
    status = serializers.CharField(source="rater.status", allow_null=True, help_text="Null until it is used.")
    rater = serializers.CharField(allow_null=True, help_text="The name in exports of whoever took it.")
    rater_id = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Link
        fields = ["id", "label", "url", "status", "rater", "rater_id"]


class LinksExportQuery(Input):
    format = serializers.ChoiceField(
        [each.value for each in Format], default=Format.CSV.value, source="suffix"
    )


class PersonalLinksSerializer(serializers.Serializer[Any]):
    links = PersonalLinkSerializer(many=True, source="*")


class Counts(serializers.DictField):
    child = serializers.IntegerField()

    def to_representation(self, value: Any) -> dict[Any, Any]:
        return super().to_representation(dict(value))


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


class RaterSerializer(serializers.ModelSerializer[Rater]):
    rater = serializers.CharField(source="*", help_text="Their name in exports.")
    rounds = serializers.IntegerField(source="rounds_done")
    mean_seconds = serializers.FloatField(allow_null=True)
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Rater
        fields = [
            "id",
            "rater",
            "kind",
            "status",
            "is_revoked",
            "rounds",
            "mean_seconds",
            "flags",
            "exclusion",
            "started_at",
        ]

    def get_flags(self, rater: Rater) -> list[str]:
        return monitoring.flags(rater)


class ExclusionInput(Input):
    reason = serializers.CharField(max_length=500, help_text="It is reported with the results.")


@api.get("studies/<slug:name>/links/", returns=SharedLinksSerializer)
def read_links(request: ResearcherRequest, name: str) -> dict[str, Any]:
    """The link to publish, with Prolific's placeholders where the study recruits there, and the pilot's."""
    study = get_study(request, name, task=None)
    raters = None if study.terms.recruitment == "personal" else lifecycle.recruiting_url(study, request)
    return {"raters": raters, "pilot": lifecycle.shared_link(study, Kind.PILOT)}


@api.get("studies/<slug:name>/personal-links/", lists=PersonalLinkSerializer)
def list_personal_links(request: ResearcherRequest, name: str) -> QuerySet[Link]:
    return personal_links(get_study(request, name, task=None))


@api.get("studies/<slug:name>/personal-links/export/", takes=LinksExportQuery, streams=True)
def export_personal_links(request: ResearcherRequest, name: str, suffix: str) -> HttpResponseBase:
    """Gives every personal link as a file, with whom it is for and the rater who took it."""
    return download(export_links(get_study(request, name, task=None), request), Format(suffix))


@api.post(
    "studies/<slug:name>/personal-links/",
    takes=PeopleInput,
    returns=PersonalLinksSerializer,
    status=HTTPStatus.CREATED,
)
def make_personal_links(request: ResearcherRequest, name: str, people: list[str]) -> list[Link]:
    return lifecycle.make_personal_links(get_study(request, name, task=None), people)


@api.post("studies/<slug:name>/links/replace/", returns=SharedLinksSerializer)
def replace_shared_links(request: ResearcherRequest, name: str) -> dict[str, Any]:
    """The old ones stop working. Those who have already joined carry on."""
    lifecycle.replace_links(get_study(request, name, task=None), by=request.user)
    return read_links(request, name)


@api.post("studies/<slug:name>/personal-links/<int:pk>/replace/", returns=PersonalLinkSerializer)
def replace_personal_link(request: ResearcherRequest, name: str, pk: int) -> Link:
    """Its holder needs the new link to get back in."""
    link = get_object_or_404(list_personal_links(request, name), pk=pk)
    lifecycle.replace_links(link.study, link, by=request.user)
    return list_personal_links(request, name).get(pk=pk)


@api.get("studies/<slug:name>/progress/", takes=CohortQuery, returns=ProgressSerializer)
def read_progress(
    request: ResearcherRequest, name: str, kind: str, design: int | None
) -> monitoring.Progress:
    """Nothing here is by system, so it is safe to watch."""
    if plan := find_cohort(get_study(request, name), kind, design).plan:
        return monitoring.progress(plan, kind)
    raise Http404("The study is a draft, so it has no places yet.")


@api.get("studies/<slug:name>/raters/", takes=RatersQuery, lists=RaterSerializer)
def list_raters(
    request: ResearcherRequest, name: str, kind: str, design: int | None, participant: str
) -> QuerySet[Rater]:
    cohort = find_cohort(get_study(request, name), kind, design)
    if cohort.plan:
        release_silent(cohort.plan)
    return monitoring.with_quality(with_prolific_id(cohort.raters, participant))


@api.get("studies/<slug:name>/raters/<int:pk>/", returns=RaterSerializer)
def read_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    raters: QuerySet[Rater] = monitoring.with_quality(get_study(request, name, task=None).raters.all())
    return get_object_or_404(raters, pk=pk)


@api.post("studies/<slug:name>/raters/<int:pk>/exclude/", takes=ExclusionInput, returns=RaterSerializer)
def exclude_rater(request: ResearcherRequest, name: str, pk: int, reason: str) -> Rater:
    """Leaves them out of the analysis. Their answers stay in the exports, marked."""
    moderation.exclude(read_rater(request, name, pk), reason, by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/include/", returns=RaterSerializer)
def include_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Undoes an exclusion."""
    moderation.include(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/release/", returns=RaterSerializer)
def release_place(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Offers the place of a rater who is at work to others. It erases nothing.

    On Prolific this is for a returned submission, finished or not, so the rater cannot carry on and is
    excluded. `withdraw/` erases their answers too.
    """
    moderation.release(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/revoke/", returns=RaterSerializer)
def revoke_raters_link(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Locks them out: they can only withdraw. Their answers stay, and an unfinished place is freed."""
    moderation.revoke(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/restore/", returns=RaterSerializer)
def restore_raters_link(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Undoes a revocation. They can carry on if a place is free."""
    moderation.restore(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/withdraw/", returns=RaterSerializer)
def withdraw_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Erases, for good, the answers and identity of someone who asked to withdraw or returned on Prolific."""
    moderation.withdraw(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


urlpatterns = api.urlpatterns()
