"""The page on which low-scoring outputs are tagged."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis import low_scores
from analysis.forms import LowScoresForm
from d2s_eval.pages import (
    ResearcherRequest,
    errors_as_messages,
    page_of,
    posted_value,
)


def errors(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.user.workspace.analyses, pk=pk, plan__isnull=False)
    study = request.user.workspace.studies.get(plans=found.plan_id)
    if request.method == "POST":
        with errors_as_messages(request):
            output = posted_value(request, "output", int)
            low_scores.set_tags(study, output, request.POST.get("tags", "").replace("\x00", "").split(","))
            return redirect(f"{request.get_full_path()}#output-{output}")

    form = LowScoresForm(found.labels, data=request.GET if "under" in request.GET else None)
    page = page_of(request, low_scores.low_scoring(found, **(form.cleaned_data if form.is_valid() else {})))
    context = {
        "study": study,
        "analysis": found,
        "form": form,
        "page": page,
        "cases": low_scores.cases(found, study, list(page)),
        "counts": low_scores.tag_counts(found, study),
        "suggested": low_scores.SUGGESTED_TAGS,
    }
    return render(request, "analysis/errors.html", context)
