"""Creating, designing and opening a rating study."""

import time
from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from rest_framework import serializers

from annotation import lifecycle
from annotation.api.studies import PreviewLinkSerializer, StudySerializer
from annotation.models import Link, Study
from annotation.rating import lifecycle as rating
from annotation.rating import tasks
from annotation.rating.api.designs import DesignFileInput, DesignSerializer, StudyInput, compose_design
from annotation.rating.bots import MAX_BOTS, start_bots
from annotation.rating.checks import check_design
from annotation.rating.checks.stored import CheckState, current_check
from annotation.rating.exports import download_design
from annotation.rating.lookups import get_rating_study, rating_studies
from d2s_eval.api.inputs import Input
from d2s_eval.api.routes import Routes
from d2s_eval.design import files
from d2s_eval.design.protocol import MAX_PLACES, Design
from d2s_eval.errors import Refusal
from d2s_eval.jobs.api import JobSerializer, JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.queueing import retry
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Studies")
PATIENCE = 20  # The seconds for which a request waits for its job, before it answers 202.
POLL_SECONDS = 0.2


class FindingSerializer(serializers.Serializer[Any]):
    level = serializers.ChoiceField(["error", "warning", "note"], help_text="An error keeps it from opening.")
    text = serializers.CharField()


class DesignCheckSerializer(serializers.Serializer[CheckState]):
    findings = FindingSerializer(many=True)
    job = JobSerializer(
        allow_null=True, help_text="With 202, the job that is checking. Ask again when it is done."
    )


class StartedSerializer(StudySerializer):
    job = JobSerializer(allow_null=True, help_text="With 202, the job that is still storing the places.")

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "job"]


class AddedSerializer(serializers.Serializer[Any]):
    jobs = JobSerializer(
        many=True, help_text="They write outputs that the places need. Ask again afterwards."
    )
    job = JobSerializer(allow_null=True, help_text="It is still adding the places. Do not ask again.")


class CloneInput(Input):
    name = serializers.CharField(max_length=50, source="new_name")


class PlacesInput(Input):
    count = serializers.IntegerField(min_value=1, max_value=MAX_PLACES)


class BotsInput(Input):
    count = serializers.IntegerField(min_value=1, max_value=MAX_BOTS)


@api.get("studies/", lists=StudySerializer)
def list_studies(request: ResearcherRequest) -> QuerySet[Study]:
    return rating_studies(request.user.workspace)


@api.post("studies/", takes=StudyInput, returns=StudySerializer, status=HTTPStatus.CREATED)
def create_study(request: ResearcherRequest, name: str, **parts: Any) -> Study:
    """Create a draft from a `corpus`, a `toml` file or a `design`. Where there are several, the later one prevails."""
    workspace = request.user.workspace
    return lifecycle.create_study(workspace, name, compose_design(workspace, **parts), by=request.user)


@api.post("studies/<slug:name>/clone/", takes=CloneInput, returns=StudySerializer, status=HTTPStatus.CREATED)
def clone_study(request: ResearcherRequest, name: str, new_name: str) -> Study:
    """Create a draft with the same design, and no raters."""
    return lifecycle.clone_study(get_rating_study(request, name), new_name, by=request.user)


@api.get("studies/<slug:name>/design/", returns=DesignSerializer)
def read_design(request: ResearcherRequest, name: str) -> Design:
    return get_rating_study(request, name).design_as(Design)


@api.put("studies/<slug:name>/design/", takes=DesignSerializer, returns=DesignSerializer)
def replace_design(request: ResearcherRequest, name: str, design: Design) -> Design:
    """Replace the design of a study that has not been opened. A setting that is left out returns to its default."""
    lifecycle.redesign(get_rating_study(request, name), design, by=request.user)
    return design


@api.get("studies/<slug:name>/design.toml", streams=True)
def download_design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    return download_design(get_rating_study(request, name))


@api.put("studies/<slug:name>/design.toml", takes=DesignFileInput, returns=DesignSerializer)
def upload_design_file(request: ResearcherRequest, name: str, file: UploadedFile[bytes]) -> Design:
    return replace_design(request, name, files.from_toml(str(file.name), file.read(files.MAX_BYTES + 1)))


@api.get(
    "studies/<slug:name>/check/", returns=DesignCheckSerializer, is_pending=lambda check: bool(check.job)
)
def check_study(request: ResearcherRequest, name: str) -> CheckState:
    """Check the design, and say what the study can and cannot show."""
    study = get_rating_study(request, name)
    if not tasks.has_worker():
        return CheckState(check_design(study).findings)
    check = current_check(study)
    if check.job and check.job.is_retryable:
        retry(check.job)
        check.job.refresh_from_db()
    return current_check(study) if check.job and not _still_running(check.job) else check


@api.post("studies/<slug:name>/generate/", returns=JobsSerializer, is_pending=bool)
def generate_missing_slides(request: ResearcherRequest, name: str) -> list[Job]:
    """Start jobs for just the outputs that the study needs. If it has them all, the answer is 200, with no jobs."""
    return rating.generate_missing(get_rating_study(request, name))


@api.post("studies/<slug:name>/preview/", returns=PreviewLinkSerializer)
def make_preview_link(request: ResearcherRequest, name: str) -> Link:
    """Get a link that shows the study exactly as a rater sees it."""
    return lifecycle.prepare_preview(get_rating_study(request, name))


@api.post("studies/<slug:name>/pilot/", returns=StartedSerializer, is_pending=lambda study: bool(study.job))
def start_pilot(request: ResearcherRequest, name: str) -> Study:
    return _start(request, name, "pilot")


@api.post("studies/<slug:name>/bots/", takes=BotsInput, returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def simulate_raters(request: ResearcherRequest, name: str, count: int) -> Job:
    """Have bots take the study through the real pages. A draft becomes a pilot first."""
    return start_bots(get_rating_study(request, name), count, by=request.user)


@api.post("studies/<slug:name>/open/", returns=StartedSerializer, is_pending=lambda study: bool(study.job))
def open_study(request: ResearcherRequest, name: str) -> Study:
    """Admit raters. The first opening freezes the design and all that raters see."""
    return _start(request, name, "open")


@api.post(
    "studies/<slug:name>/places/",
    takes=PlacesInput,
    returns=AddedSerializer,
    is_pending=lambda added: any(added.values()),
)
def add_places(request: ResearcherRequest, name: str, count: int) -> dict[str, Any]:
    """Add places. An answer of 202 has either `jobs` or `job`."""
    job, generating = tasks.start_adding(get_rating_study(request, name), count, request.user)
    return {"jobs": generating, "job": _still_running(job)}


def _start(request: ResearcherRequest, name: str, how: tasks.Start) -> Study:
    job = _still_running(tasks.start(get_rating_study(request, name), how, request.user))
    study = get_rating_study(request, name)
    study.job = job  # type: ignore[attr-defined]
    return study


def _still_running(job: Job | None) -> Job | None:
    """Wait a while for a job, and return it unless it is done by then. Its failure refuses the request."""
    deadline = time.monotonic() + PATIENCE
    while job and job.is_active and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        job.refresh_from_db(fields=["status", "done", "total", "message"])
    if job and job.is_retryable:
        raise Refusal(job.message or f"The job “{job}” was cancelled.")
    return job if job and job.is_active else None
