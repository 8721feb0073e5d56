"""The endpoints that serve a study of any type."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation import lifecycle
from annotation.corpora import delete_corpus
from annotation.lookups import get_any_study
from annotation.models import Event, Link, Study
from d2s_eval.api.fields import LinkField
from d2s_eval.api.routes import Routes
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Studies")


class StudySerializer(serializers.ModelSerializer[Study]):
    corpus = serializers.CharField(source="settings.corpus")
    systems = serializers.ListField(source="settings.systems", child=serializers.CharField())
    url = LinkField(source="get_absolute_url", help_text="Its page, for researchers.")

    class Meta:
        model = Study
        fields = ["name", "status", "corpus", "systems", "url", "created_at"]


class PreviewLinkSerializer(serializers.Serializer[Link]):
    url = LinkField(source="get_absolute_url")


class EventSerializer(serializers.ModelSerializer[Event]):
    by = serializers.CharField(help_text="A researcher's address. Empty for a command.")

    class Meta:
        model = Event
        fields = ["action", "text", "by", "at"]


@api.get("studies/<slug:name>/", returns=StudySerializer)
def read_study(request: ResearcherRequest, name: str) -> Study:
    return get_any_study(request, name)


@api.delete("studies/<slug:name>/")
def delete_study(request: ResearcherRequest, name: str) -> None:
    """Delete a study with its trial answers. This is refused once real raters have taken it."""
    lifecycle.delete_study(get_any_study(request, name))


@api.post("studies/<slug:name>/pause/", returns=StudySerializer)
def pause_study(request: ResearcherRequest, name: str) -> Study:
    """Stop admitting raters. Those at work can finish."""
    lifecycle.pause_study(study := get_any_study(request, name), by=request.user)
    return study


@api.post("studies/<slug:name>/close/", returns=StudySerializer)
def close_study(request: ResearcherRequest, name: str) -> Study:
    """Stop admitting raters and taking answers."""
    lifecycle.close_study(study := get_any_study(request, name), by=request.user)
    return study


@api.get("studies/<slug:name>/log/", lists=EventSerializer)
def list_events(request: ResearcherRequest, name: str) -> QuerySet[Event]:
    """List researchers' decisions, and their looks at the results, newest first."""
    return get_any_study(request, name).events.all()


@api.post("corpora/<slug:name>/delete/")
def remove_corpus(request: ResearcherRequest, name: str) -> None:
    """Delete an uploaded corpus that no study uses."""
    delete_corpus(get_object_or_404(request.user.workspace.corpora, name=name))


urlpatterns = api.urlpatterns()
