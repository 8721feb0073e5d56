"""Recruiting and moderating the raters of a study of any type."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation import lifecycle, moderation
from annotation.lookups import get_any_study
from annotation.models import Kind, Link, Rater
from annotation.personal_links import export_links, personal_links
from annotation.prolific import listings
from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Raters")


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
        return rater.study.type.flags(rater)


class ExclusionInput(Input):
    reason = serializers.CharField(max_length=500, help_text="It is reported with the results.")


@api.get("studies/<slug:name>/links/", returns=SharedLinksSerializer)
def read_links(request: ResearcherRequest, name: str) -> dict[str, Any]:
    """Get the link to publish and the pilot link. The first has Prolific's placeholders if the study recruits there."""
    study = get_any_study(request, name)
    raters = None if study.design.recruitment == "personal" else lifecycle.recruiting_url(study, request)
    return {"raters": raters, "pilot": lifecycle.shared_link(study, Kind.PILOT)}


@api.get("studies/<slug:name>/personal-links/", lists=PersonalLinkSerializer)
def list_personal_links(request: ResearcherRequest, name: str) -> QuerySet[Link]:
    return personal_links(get_any_study(request, name))


@api.get("studies/<slug:name>/personal-links/export/", takes=LinksExportQuery, streams=True)
def export_personal_links(request: ResearcherRequest, name: str, suffix: str) -> HttpResponseBase:
    """Download every personal link in one file, with whom it is for and the rater who took it."""
    return download(export_links(get_any_study(request, name), request), Format(suffix))


@api.post(
    "studies/<slug:name>/personal-links/",
    takes=PeopleInput,
    returns=PersonalLinksSerializer,
    status=HTTPStatus.CREATED,
)
def make_personal_links(request: ResearcherRequest, name: str, people: list[str]) -> list[Link]:
    return lifecycle.make_personal_links(get_any_study(request, name), people)


@api.post("studies/<slug:name>/links/replace/", returns=SharedLinksSerializer)
def replace_shared_links(request: ResearcherRequest, name: str) -> dict[str, Any]:
    """Replace the open, pilot and preview links. The old ones stop working, and those who have joined carry on."""
    listings.replace_shared_links(get_any_study(request, name), by=request.user)
    return read_links(request, name)


@api.post("studies/<slug:name>/personal-links/<int:pk>/replace/", returns=PersonalLinkSerializer)
def replace_personal_link(request: ResearcherRequest, name: str, pk: int) -> Link:
    """Replace one personal link. Its holder needs the new link to get back in."""
    link = get_object_or_404(list_personal_links(request, name), pk=pk)
    lifecycle.replace_links(link.study, link, by=request.user)
    return list_personal_links(request, name).get(pk=pk)


@api.get("studies/<slug:name>/raters/<int:pk>/", returns=RaterSerializer)
def read_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    study = get_any_study(request, name)
    raters: QuerySet[Rater] = study.type.with_quality(study.raters.all())
    return get_object_or_404(raters, pk=pk)


@api.post("studies/<slug:name>/raters/<int:pk>/exclude/", takes=ExclusionInput, returns=RaterSerializer)
def exclude_rater(request: ResearcherRequest, name: str, pk: int, reason: str) -> Rater:
    """Leave a rater out of the analysis. Their answers stay in the exports, marked."""
    moderation.exclude(read_rater(request, name, pk), reason, by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/include/", returns=RaterSerializer)
def include_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Undo a rater's exclusion."""
    moderation.include(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/release/", returns=RaterSerializer)
def release_place(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Offer the place of a rater who is at work to others. This erases nothing.

    On Prolific this is for a returned submission, finished or not, so the rater cannot carry on and is
    excluded. `withdraw/` erases their answers too.
    """
    moderation.release(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/revoke/", returns=RaterSerializer)
def revoke_raters_link(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Lock a rater out, so that they can only withdraw. Their answers stay, and an unfinished place is freed."""
    moderation.revoke(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/restore/", returns=RaterSerializer)
def restore_raters_link(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Undo a revocation. The rater can carry on if a place is free."""
    moderation.restore(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


@api.post("studies/<slug:name>/raters/<int:pk>/withdraw/", returns=RaterSerializer)
def withdraw_rater(request: ResearcherRequest, name: str, pk: int) -> Rater:
    """Erase, for good, the answers and identity of someone who asked to withdraw or returned on Prolific."""
    moderation.withdraw(read_rater(request, name, pk), by=request.user)
    return read_rater(request, name, pk)


urlpatterns = api.urlpatterns()
