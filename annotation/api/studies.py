"""Creating, designing and running a study."""

from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation import lifecycle
from annotation.api.designs import DesignFileInput, DesignSerializer, StudyInput, compose_design
from annotation.corpora import delete_corpus
from annotation.models import Event, Link, Study, StudyType
from annotation.rating.bots import MAX_BOTS, start_bots
from annotation.rating.checks import DesignCheck, check_design
from annotation.views.designs import design_file
from annotation.views.studies import get_study
from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input
from d2s_eval.api.routes import Routes
from d2s_eval.design import files
from d2s_eval.design.protocol import MAX_PLACES, Design
from d2s_eval.jobs.api import JobSerializer, JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Studies")


class StudySerializer(serializers.ModelSerializer[Study]):
    corpus = serializers.CharField(source="settings.corpus")
    systems = serializers.ListField(source="settings.systems", child=serializers.CharField())
    url = LinkField(source="get_absolute_url", help_text="Its page, for researchers.")

    class Meta:
        model = Study
        fields = ["name", "status", "corpus", "systems", "url", "created_at"]


class FindingSerializer(serializers.Serializer[Any]):
    level = serializers.ChoiceField(["error", "warning", "note"], help_text="An error keeps it from opening.")
    text = serializers.CharField()


class DesignCheckSerializer(serializers.Serializer[DesignCheck]):
    findings = FindingSerializer(many=True)


class PreviewLinkSerializer(serializers.Serializer[Link]):
    url = LinkField(source="get_absolute_url")


class CloneInput(Input):
    name = serializers.CharField(max_length=50, source="new_name")


class PlacesInput(Input):
    count = serializers.IntegerField(min_value=1, max_value=MAX_PLACES)


class BotsInput(Input):
    count = serializers.IntegerField(min_value=1, max_value=MAX_BOTS)


class EventSerializer(serializers.ModelSerializer[Event]):
    by = serializers.CharField(help_text="A researcher's address. Empty for a command.")

    class Meta:
        model = Event
        fields = ["action", "text", "by", "at"]


@api.get("studies/", lists=StudySerializer)
def list_studies(request: ResearcherRequest) -> QuerySet[Study]:
    return request.user.workspace.studies.filter(task=StudyType.RATING)


@api.post("studies/", takes=StudyInput, returns=StudySerializer, status=HTTPStatus.CREATED)
def create_study(request: ResearcherRequest, name: str, **parts: Any) -> Study:
    """A draft. Give a `corpus`, a `toml` file or a `design`; where there are several, the later one prevails."""
    workspace = request.user.workspace
    return lifecycle.create_study(workspace, name, compose_design(workspace, **parts), by=request.user)


@api.get("studies/<slug:name>/", returns=StudySerializer)
def read_study(request: ResearcherRequest, name: str) -> Study:
    return get_study(request, name, task=None)


@api.delete("studies/<slug:name>/")
def delete_study(request: ResearcherRequest, name: str) -> None:
    """Refused once real raters have taken it."""
    lifecycle.delete_study(get_study(request, name, task=None))


@api.post("studies/<slug:name>/clone/", takes=CloneInput, returns=StudySerializer, status=HTTPStatus.CREATED)
def clone_study(request: ResearcherRequest, name: str, new_name: str) -> Study:
    """A new draft with the same design, and no raters."""
    return lifecycle.clone_study(get_study(request, name), new_name, by=request.user)


@api.get("studies/<slug:name>/design/", returns=DesignSerializer)
def read_design(request: ResearcherRequest, name: str) -> Design:
    return get_study(request, name).design


@api.put("studies/<slug:name>/design/", takes=DesignSerializer, returns=DesignSerializer)
def replace_design(request: ResearcherRequest, name: str, design: Design) -> Design:
    """A setting that is left out returns to its default. Refused once the study has been opened."""
    lifecycle.redesign(get_study(request, name), design, by=request.user)
    return design


@api.get("studies/<slug:name>/design.toml", streams=True)
def download_design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    return design_file(request, name)


@api.put("studies/<slug:name>/design.toml", takes=DesignFileInput, returns=DesignSerializer)
def upload_design_file(request: ResearcherRequest, name: str, file: UploadedFile[bytes]) -> Design:
    return replace_design(request, name, files.from_toml(str(file.name), file.read(files.MAX_BYTES + 1)))


@api.get("studies/<slug:name>/check/", returns=DesignCheckSerializer)
def check_study(request: ResearcherRequest, name: str) -> DesignCheck:
    """What the study can and cannot show."""
    return check_design(get_study(request, name))


@api.post("studies/<slug:name>/generate/", returns=JobsSerializer, is_pending=bool)
def generate_missing_slides(request: ResearcherRequest, name: str) -> list[Job]:
    """Starts jobs for just the outputs that the study needs: 200, and no jobs, if it has them all."""
    return lifecycle.generate_missing(get_study(request, name))


@api.post("studies/<slug:name>/preview/", returns=PreviewLinkSerializer)
def make_preview_link(request: ResearcherRequest, name: str) -> Link:
    """A link that shows the study exactly as a rater sees it."""
    return lifecycle.prepare_preview(get_study(request, name))


@api.post("studies/<slug:name>/pilot/", returns=StudySerializer)
def start_pilot(request: ResearcherRequest, name: str) -> Study:
    lifecycle.start_pilot(study := get_study(request, name), by=request.user)
    return study


@api.post("studies/<slug:name>/bots/", takes=BotsInput, returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def simulate_raters(request: ResearcherRequest, name: str, count: int) -> Job:
    """Bots take the study through the real pages. A draft becomes a pilot first."""
    return start_bots(get_study(request, name), count, by=request.user)


@api.post("studies/<slug:name>/open/", returns=StudySerializer)
def open_study(request: ResearcherRequest, name: str) -> Study:
    """The first opening freezes the design and all that raters see."""
    lifecycle.open_study(study := get_study(request, name), by=request.user)
    return study


@api.post("studies/<slug:name>/pause/", returns=StudySerializer)
def pause_study(request: ResearcherRequest, name: str) -> Study:
    """Nobody new can join. Those at work can finish."""
    lifecycle.pause_study(study := get_study(request, name, task=None), by=request.user)
    return study


@api.post("studies/<slug:name>/close/", returns=StudySerializer)
def close_study(request: ResearcherRequest, name: str) -> Study:
    """Nobody can join or answer."""
    lifecycle.close_study(study := get_study(request, name, task=None), by=request.user)
    return study


@api.post("studies/<slug:name>/places/", takes=PlacesInput, returns=JobsSerializer, is_pending=bool)
def add_places(request: ResearcherRequest, name: str, count: int) -> list[Job]:
    """200: the places are added. 202: they need new outputs first, so ask again when these jobs are done."""
    return lifecycle.add_places(get_study(request, name), count, by=request.user)


@api.get("studies/<slug:name>/log/", lists=EventSerializer)
def list_events(request: ResearcherRequest, name: str) -> QuerySet[Event]:
    """Researchers' decisions, and their looks at the results, newest first."""
    return get_study(request, name, task=None).events.all()


@api.post("corpora/<slug:name>/delete/")
def remove_corpus(request: ResearcherRequest, name: str) -> None:
    """Takes back an upload that no study uses."""
    delete_corpus(get_object_or_404(request.user.workspace.corpora, name=name))


urlpatterns = api.urlpatterns()
