"""A study's judges: sending them its rounds, uploading scores, and the answer to whether one would have done."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from analysis.judges import exports, reports, runs, uploads
from analysis.judges.overview import compare_judges
from analysis.scoring.storing import unfinished_jobs
from annotation.cohorts import Cohort
from annotation.forms.design import LinesField
from annotation.rating.lookups import get_rating_study
from annotation.views.studies import chosen_kind
from d2s_eval.errors import Refusal
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import (
    ResearcherRequest,
    errors_as_messages,
    errors_on,
    page_of,
    posted,
    posted_value,
    uploaded_bytes,
)
from d2s_eval.web.table_forms import TableForm

REPLIES_A_PAGE = 20


class ScoresForm(TableForm):
    missing = LinesField("Codes for no answer", "One to a line, such as -1 or error.")


def judges(request: ResearcherRequest, name: str) -> HttpResponse:
    context = chosen_kind(request, get_rating_study(request, name))
    cohort = context["cohort"]
    form = ScoresForm(**(posted(request) if "upload" in request.POST else {}))
    if form.is_valid():
        file, options = form.cleaned_data.pop("file"), form.cleaned_data
        with errors_on(form, "file"), form.naming_fields():
            table = uploads.upload_scores(cohort, file.name, uploaded_bytes(file), **options)
            messages.success(request, f"{table} is in, with the answers of {', '.join(table.judges)}.")
            return redirect(request.get_full_path())
    elif request.method == "POST" and not form.is_bound:
        with errors_as_messages(request):
            _act(request, cohort)
        return redirect(request.get_full_path())

    try:
        context["comparison"] = compare_judges(cohort, by=request.user)
    except Refusal as refusal:
        context["refusal"] = refusal
    if cohort.plan:
        context |= _sources(cohort) | {"form": form}
    return render(request, "judges/study.html", context)


def replies(request: ResearcherRequest, name: str, judge: str) -> HttpResponse:
    context = chosen_kind(request, get_rating_study(request, name))
    found = get_object_or_404(request.user.workspace.judges, name=judge)
    listed = found.replies.filter(plan=context["cohort"].plan).select_related("item")
    if only_missing := "missing" in request.GET:
        listed = listed.filter(missing__gt=0)
    context |= {
        "judge": found,
        "only_missing": only_missing,
        "page": page_of(request, listed, REPLIES_A_PAGE),
    }
    return render(request, "judges/replies.html", context)


def export(request: ResearcherRequest, name: str, table: str, suffix: str) -> HttpResponseBase:
    cohort = chosen_kind(request, get_rating_study(request, name))["cohort"]
    try:
        return download(exports.export_judges(cohort, table), Format(suffix), for_excel=True)
    except (Refusal, ValueError):
        raise Http404 from None


def _act(request: ResearcherRequest, cohort: Cohort) -> None:
    if "judge" in request.POST:
        agreed = posted_value(request, "requests", int)
        runs.start_run(cohort, posted_value(request, "judge", str), agreed, by=request.user)
    elif "remove" in request.POST:
        for table in cohort.study.score_tables.filter(pk=posted_value(request, "remove", int)):
            uploads.remove_scores(table)
    else:
        reports.start_metrics(cohort)


def _sources(cohort: Cohort) -> dict[str, Any]:
    plan, listed = reports.frozen_plan(cohort), runs.list_runs(cohort)
    corpus = cohort.study.workspace.corpora.get(name=plan.design.corpus)
    jobs = [job for job in unfinished_jobs(corpus) if job.task == "scoring.outputs"]
    return {
        "runs": listed,
        "tables": cohort.study.score_tables.defer("columns"),
        "exports": [*exports.judged_tables(plan), exports.REPLIES]
        if any(run.replies for run in listed)
        else [],
        "formats": list(Format),
        "unscored": reports.shown_outputs(plan).filter(score=None).exclude(item__reference="").count(),
        "jobs": jobs,
        "at_work": {job.queue for job in [*jobs, *(run.job for run in listed)] if job and job.is_active},
    }
