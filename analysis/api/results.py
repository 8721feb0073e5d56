"""Exports, results, analyses of uploaded tables, and error analysis."""

from functools import partial
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import APIException

from analysis import analyses, downloads, low_scores, marks
from analysis.api import serializers
from analysis.api.serializers import ResultsSerializer
from analysis.exports import export_table, exported_cohort
from analysis.judges.overview import analyse_with_judges
from analysis.models import Analysis
from annotation.api.cohorts import TrialSerializer
from annotation.cohorts import Cohort, find_cohort, list_cohorts
from annotation.models import Study
from annotation.rating.lookups import get_rating_study
from d2s_eval.api.routes import Keyed, Routes
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest
from generation.models import Output

api = Routes("Results")
NO_ANSWERS = "There are no answers of that kind yet."
ONLY_TEXT = "This study asks only for free text, which is not analysed. Export its answers."


class NeedsALook(APIException):
    status_code = 409
    default_detail = (
        "Answers are still coming in, and stopping when the results look good inflates false positives. "
        "To look all the same, POST to the study's results/. The look is logged."
    )


def is_running(analysis: Analysis) -> bool:
    return not analysis.is_ready and analysis.job is not None and analysis.job.is_active


@api.get("studies/<slug:name>/trials/", lists=TrialSerializer)
def list_trials(request: ResearcherRequest, name: str) -> list[Cohort]:
    """List a study's pilot and simulated trials, latest first. Other routes choose one by `data` and `design`."""
    return list_cohorts(get_rating_study(request, name))[1:]


@api.get("studies/<slug:name>/export/", takes=serializers.ExportQuery, streams=True)
def export_answers(
    request: ResearcherRequest, name: str, suffix: str, split_by: str, table: str = "", **whose: Any
) -> HttpResponseBase:
    """Export a table of a study's answers. An export of real answers to any question is logged as a look.

    The file's name says whose answers it holds.
    """
    cohort = exported_cohort(get_rating_study(request, name), **whose)
    return download(export_table(cohort, table, split_by=split_by, by=request.user), Format(suffix))


@api.get(
    "studies/<slug:name>/results/",
    takes=serializers.ResultsQuery,
    returns=ResultsSerializer,
    is_pending=is_running,
)
def read_results(request: ResearcherRequest, name: str, kind: str, design: int | None, by: str) -> Analysis:
    """Read a study's results. The status is 202 while they are computed.

    While more real answers are expected, this gives the results of the last look, or 409 if there was none.
    """
    cohort = find_cohort(get_rating_study(request, name), kind, design)
    return analyses.split_analysis(_visible_analysis(request, cohort), by)


@api.post("studies/<slug:name>/results/", returns=ResultsSerializer, is_pending=is_running)
def look_now(request: ResearcherRequest, name: str) -> Analysis:
    """Analyse the real answers as they are now, even if more are expected. The look is logged."""
    cohort = find_cohort(get_rating_study(request, name))
    if analysis := analyses.analyse_cohort(cohort, by=request.user):
        return analysis
    raise Http404(NO_ANSWERS if analyses.has_statistics(cohort) else ONLY_TEXT)


@api.get("studies/<slug:name>/spans/", takes=serializers.MarksQuery, lists=serializers.MarkedOutputSerializer)
def list_marked_outputs(
    request: ResearcherRequest, name: str, kind: str, design: int | None, **choice: str
) -> Keyed:
    """List the outputs with the error spans that raters marked in them, by item and system.

    These are the answers of `results/`, so this is a look too: while more are expected, it gives those of the last.
    """
    cohort = find_cohort(get_rating_study(request, name), kind, design)
    chosen = marks.choose(cohort, **choice)
    analysis = _visible_analysis(request, cohort)
    return Keyed(marks.output_ids(analysis, chosen), partial(marks.marked_outputs, analysis, chosen))


@api.get("analyses/", lists=serializers.AnalysisSerializer)
def list_analysed_tables(request: ResearcherRequest) -> QuerySet[Analysis]:
    """List the uploaded tables, latest first."""
    return (
        request.user.workspace.analyses.filter(plan=None).only("workspace", "title", "created_at").reverse()
    )


@api.post("analyses/", takes=serializers.RatingsInput, returns=ResultsSerializer, is_pending=is_running)
def analyse_table(request: ResearcherRequest, file: list[UploadedFile[bytes]], **options: Any) -> Analysis:
    """Upload one or several tables and analyse them together.

    They hold scores, choices, picks, ranks, options or error spans, or else labels (annotator, item, label).
    """
    return analyse_with_judges(request.user.workspace, file, options.pop("judges", ()), options)


@api.get("analyses/<int:pk>/", returns=ResultsSerializer, is_pending=is_running)
def read_analysis(request: ResearcherRequest, pk: int) -> Analysis:
    """Read an analysis. One that an earlier release stored is recomputed from the same data, with a 202 meanwhile."""
    return analyses.bring_up_to_date(get_object_or_404(request.user.workspace.analyses, pk=pk))


@api.delete("analyses/<int:pk>/")
def delete_analysed_table(request: ResearcherRequest, pk: int) -> None:
    """Delete an uploaded table and its analysis."""
    analyses.delete_upload(get_object_or_404(request.user.workspace.analyses, pk=pk, plan=None))


@api.post("analyses/<int:pk>/retry/", returns=ResultsSerializer, is_pending=is_running)
def retry_analysis(request: ResearcherRequest, pk: int) -> Analysis:
    """Start an analysis again, after its job failed or was cancelled."""
    analyses.start(analysis := read_analysis(request, pk))
    return analysis


@api.get("analyses/<int:pk>/files/<str:filename>", streams=True)
def download_analysis_file(request: ResearcherRequest, pk: int, filename: str) -> HttpResponseBase:
    """Download a file of a finished analysis.

    The name is report.html, tables.tex, methods.md, results.json, or a figure's with .svg, .pdf or .png. A study also
    has heds.md and bundle.zip. earlier-results.json is the result that an earlier release stored, where one did.
    """
    return downloads.download(read_analysis(request, pk), filename)


@api.get("analyses/<int:pk>/errors/", takes=serializers.LowScoreQuery, lists=serializers.CaseSerializer)
def list_low_scoring_outputs(request: ResearcherRequest, pk: int, **choice: Any) -> Keyed:
    """List the outputs in a study's analysis that have any score worse than the limit, worst first."""
    analysis, study = _of_a_study(request, pk)
    return Keyed(low_scores.low_scoring(analysis, **choice), partial(low_scores.cases, analysis, study))


@api.put("analyses/<int:pk>/errors/<int:output_id>/", takes=serializers.TagsInput)
def replace_tags(request: ResearcherRequest, pk: int, output_id: int, tags: list[str]) -> None:
    """Replace the error tags of an output."""
    _, study = _of_a_study(request, pk)
    output = get_object_or_404(Output, pk=output_id, item__corpus__workspace=request.user.workspace)
    low_scores.set_tags(study, output.pk, tags)


@api.get("analyses/<int:pk>/tags/", lists=serializers.TagCountSerializer)
def count_tags(request: ResearcherRequest, pk: int) -> list[dict[str, Any]]:
    """Count the outputs of each system that have each error tag."""
    counts = low_scores.tag_counts(*_of_a_study(request, pk))
    return [{"tag": tag, "system": system, "outputs": outputs} for tag, system, outputs in counts]


def _visible_analysis(request: ResearcherRequest, cohort: Cohort) -> Analysis:
    if not analyses.has_statistics(cohort):
        raise Http404(ONLY_TEXT)
    if analysis := analyses.visible_analysis(cohort, by=request.user):
        return analysis
    raise NeedsALook if analyses.needs_a_look(cohort.study, cohort.kind) else Http404(NO_ANSWERS)


def _of_a_study(request: ResearcherRequest, pk: int) -> tuple[Analysis, Study]:
    analysis = get_object_or_404(request.user.workspace.analyses, pk=pk, plan__isnull=False)
    return analysis, request.user.workspace.studies.get(plans=analysis.plan_id)


urlpatterns = api.urlpatterns()
