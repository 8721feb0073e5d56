from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from d2s_eval.jobs import queueing
from d2s_eval.pages import ResearcherRequest, page_of


def jobs(request: ResearcherRequest) -> HttpResponse:
    page = page_of(request, request.user.workspace.jobs.defer("arguments"))
    return render(request, "jobs/list.html", {"page": page})


@require_POST
def cancel(request: ResearcherRequest, pk: int) -> HttpResponse:
    queueing.cancel(get_object_or_404(request.user.workspace.jobs, pk=pk))
    return redirect("jobs")
