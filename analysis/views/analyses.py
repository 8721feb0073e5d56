"""Uploading a table, and the pages and files of one analysis."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import analyses, downloads
from analysis.forms import RatingsForm
from analysis.judges.overview import analyse_with_judges
from analysis.models import Analysis
from analysis.publishing.procedure import report_of
from d2s_eval.web.pages import (
    ResearcherRequest,
    data_url,
    errors_on,
    page_of,
    posted,
)


def report_context(analysis: Analysis) -> dict[str, Any]:
    analyses.bring_up_to_date(analysis)
    if not analysis.is_ready:
        return {"analysis": analysis, "job": analysis.job}
    figures = [(name, data_url(svg)) for name, svg in analysis.figures.items()]
    return {"analysis": analysis, "report": report_of(analysis), "figures": figures}


def upload(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    form = RatingsForm(**posted(request))
    if form.is_valid():
        with errors_on(form, "file"), form.naming_fields():
            files, judges = form.cleaned_data["file"], [*filter(None, form.cleaned_data.get("judges", ()))]
            return redirect(analyse_with_judges(workspace, files, judges, form.options()))
    earlier = workspace.analyses.filter(plan=None).only("workspace", "title", "created_at").reverse()
    return render(request, "analysis/upload.html", {"form": form, "page": page_of(request, earlier)})


def analysis(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.user.workspace.analyses, pk=pk)
    if found.plan:
        split = f"&{urlencode({'by': found.split_by})}" if found.split_by else ""
        return redirect(f"{reverse('results', args=[found.plan.study.name])}?{found.cohort.query}{split}")
    return render(request, "analysis/analysis.html", report_context(found))


@require_POST
def retry(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.user.workspace.analyses, pk=pk)
    analyses.start(found)
    return redirect(found)


@require_POST
def delete(request: ResearcherRequest, pk: int) -> HttpResponse:
    analyses.delete_upload(get_object_or_404(request.user.workspace.analyses, pk=pk, plan=None))
    return redirect("analyse")


def file(request: ResearcherRequest, pk: int, filename: str) -> HttpResponseBase:
    found = get_object_or_404(request.user.workspace.analyses, pk=pk)
    try:
        return downloads.download(found, filename)
    except downloads.Unfinished:  # A bookmark from before an upgrade leads here.
        return redirect(found)
