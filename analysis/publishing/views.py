"""A study's Paper page: its pre-registration, and the files for writing it up."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from analysis import analyses
from analysis.downloads import download_preregistration
from analysis.models import Analysis
from analysis.publishing.preregistration import preregister, standing_of
from annotation.models import Kind
from annotation.rating.lookups import get_rating_study
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages


def paper(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    if request.method == "POST":
        with errors_as_messages(request):
            preregister(study, by=request.user)
            messages.success(
                request, "The design is recorded. Download the document, and deposit it in a registry."
            )
        return redirect("paper", name)
    standing = standing_of(study)
    if claimed := request.GET.get("hash", ""):
        with errors_as_messages(request):
            messages.success(request, standing.verify(claimed))
    # Only an analysis that exists is offered, since making one would be a look at the results.
    last = analyses.unsplit(Analysis.objects.filter(plan__study=study, kind=Kind.REAL)).last()
    context = {
        "study": study,
        "standing": standing,
        "claimed": claimed,
        "records": study.preregistrations.reverse(),
        "analysis": last if last and last.is_ready and analyses.is_current(last) else None,
    }
    return render(request, "publishing/paper.html", context)


def preregistration(request: ResearcherRequest, name: str, pk: int) -> HttpResponseBase:
    return download_preregistration(get_rating_study(request, name), pk)
