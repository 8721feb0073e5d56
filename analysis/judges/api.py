"""The API of judges. Only the operator's command adds one."""

from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from analysis.judges import exports, reports, runs, uploads
from analysis.judges.models import ScoreTable
from analysis.judges.overview import Comparison, compare_judges
from annotation.api.cohorts import CohortQuery
from annotation.cohorts import Cohort, find_cohort
from annotation.rating.lookups import get_rating_study
from d2s_eval.api.inputs import OptionalText, TableInput, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.jobs.api import JobDetailSerializer, JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, uploaded_bytes

api = Routes("Judges")


class JudgeRunInput(CohortQuery):
    judge = serializers.CharField(max_length=100)
    requests = serializers.IntegerField(
        min_value=0, help_text="The judge's `requests`, as listed. A run that needs more is refused."
    )


class ScoreTableInput(CohortQuery, TableInput):
    missing = Texts(default=list, help_text="Codes or words that stand for no answer, such as -1 or error.")


class JudgesExportQuery(CohortQuery):
    table = OptionalText(
        max_length=50,
        help_text="A table of answers, or replies for the prompts and raw answers. By default, the first.",
    )
    format = serializers.ChoiceField(
        [each.value for each in Format], default=Format.CSV.value, source="suffix"
    )


class JudgeRunSerializer(serializers.Serializer[runs.Run]):
    name = serializers.CharField(source="judge.name")
    model = serializers.CharField(source="judge.model")
    endpoint = serializers.CharField(
        source="judge.endpoint", help_text="Its name. The address is the operator's."
    )
    has_vision = serializers.BooleanField(source="judge.has_vision")
    requests = serializers.IntegerField(help_text="How many a run would send now.")
    most_requests = serializers.IntegerField(help_text="How many it would send if no answer could be read.")
    pictures = serializers.IntegerField(help_text="How many pages of outputs those requests hold.")
    answered = serializers.IntegerField(help_text="The rounds that it answered in full.")
    incomplete = serializers.IntegerField(help_text="The rounds in which an answer is missing.")
    rejected = serializers.IntegerField(
        help_text="The rounds that the endpoint did not take. A run sends them again."
    )
    obstacle = serializers.CharField(help_text="Why it cannot be started, if it cannot.")
    job = JobDetailSerializer(allow_null=True)


class ScoreTableSerializer(serializers.ModelSerializer[ScoreTable]):
    judges = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField(), help_text="How it was read.")

    class Meta:
        model = ScoreTable
        fields = ["id", "name", "judges", "notes", "created_at"]


class JudgesReportSerializer(serializers.Serializer[Comparison]):
    job = JobDetailSerializer(allow_null=True)
    result = serializers.DictField(
        allow_null=True,
        help_text="The study's result, with `judges` in each dimension. It is null while a job is due.",
    )


@api.get("studies/<slug:name>/judges/", takes=CohortQuery, lists=JudgeRunSerializer)
def list_judges(request: ResearcherRequest, name: str, **whose: Any) -> list[runs.Run]:
    """List the judges that the operator has added, each with the number of requests that this study takes."""
    return runs.list_runs(_cohort(request, name, **whose))


@api.post("studies/<slug:name>/judges/", takes=JudgeRunInput, returns=JobsSerializer, is_pending=bool)
def run_judge(request: ResearcherRequest, name: str, judge: str, requests: int, **whose: Any) -> list[Job]:
    """Send a judge the rounds that it has not answered. This sends the outputs to its endpoint."""
    job = runs.start_run(_cohort(request, name, **whose), judge, requests, by=request.user)
    return [job] if job else []


@api.get(
    "studies/<slug:name>/judges/report/",
    takes=CohortQuery,
    returns=JudgesReportSerializer,
    is_pending=lambda comparison: comparison.is_pending,
)
def read_judges_report(request: ResearcherRequest, name: str, **whose: Any) -> Comparison:
    """Hold every judge and metric against the raters. The status is 202 while that is computed.

    While more real answers are expected, this uses those of the last look, and is refused if there was none.
    """
    return compare_judges(_cohort(request, name, **whose), by=request.user)


@api.post("studies/<slug:name>/metrics/", takes=CohortQuery, returns=JobsSerializer, is_pending=bool)
def score_rated_outputs(request: ResearcherRequest, name: str, **whose: Any) -> list[Job]:
    """Score the outputs of a study's systems that have no scores yet, so that the metrics join the judges."""
    job = reports.start_metrics(_cohort(request, name, **whose))
    return [job] if job else []


@api.get("studies/<slug:name>/judges/export/", takes=JudgesExportQuery, streams=True)
def export_judges(
    request: ResearcherRequest, name: str, table: str, suffix: str, **whose: Any
) -> HttpResponseBase:
    """Export the judges' answers, apart from the raters'."""
    return download(exports.export_judges(_cohort(request, name, **whose), table), Format(suffix))


@api.get("studies/<slug:name>/judges/tables/", lists=ScoreTableSerializer)
def list_score_tables(request: ResearcherRequest, name: str) -> QuerySet[ScoreTable]:
    """List the tables of scores that were uploaded for a study."""
    return get_rating_study(request, name).score_tables.defer("columns")


@api.post(
    "studies/<slug:name>/judges/tables/",
    takes=ScoreTableInput,
    returns=ScoreTableSerializer,
    status=HTTPStatus.CREATED,
)
def upload_score_table(
    request: ResearcherRequest,
    name: str,
    file: UploadedFile[bytes],
    kind: str,
    design: int | None,
    **options: Any,
) -> ScoreTable:
    """Upload what judges or metrics made of a study's outputs, as `judge,item,system,dimension,score`."""
    return uploads.upload_scores(
        _cohort(request, name, kind, design), str(file.name), uploaded_bytes(file), **options
    )


@api.delete("studies/<slug:name>/judges/tables/<int:pk>/")
def remove_score_table(request: ResearcherRequest, name: str, pk: int) -> None:
    """Remove an uploaded table, and its judges from the report."""
    uploads.remove_scores(get_object_or_404(get_rating_study(request, name).score_tables, pk=pk))


def _cohort(request: ResearcherRequest, name: str, kind: str, design: int | None) -> Cohort:
    return find_cohort(get_rating_study(request, name), kind, design)


urlpatterns = api.urlpatterns()
