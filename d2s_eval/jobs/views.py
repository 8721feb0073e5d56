from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from d2s_eval.jobs import overview, queueing
from d2s_eval.jobs.models import Job, Worker
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, page_of, redirect_back


def jobs(request: ResearcherRequest) -> HttpResponse:
    rows = request.user.workspace.jobs.defer("arguments")
    failed = rows.filter(status=Job.Status.FAILED)
    only_failed = request.GET.get("status") == Job.Status.FAILED
    page, served = page_of(request, failed if only_failed else rows), Worker.served_queues()
    for job in page:
        job.served_queues = served
    context = {
        "queues": overview.queues(request.user.workspace),
        "failures": failed.count(),
        "only_failed": only_failed,
        "page": page,
    }
    return render(request, "jobs/list.html", context)


@require_POST
def cancel(request: ResearcherRequest, pk: int) -> HttpResponse:
    queueing.cancel(get_object_or_404(request.user.workspace.jobs, pk=pk))
    return redirect_back(request, "jobs")


@require_POST
def retry(request: ResearcherRequest, pk: int) -> HttpResponse:
    with errors_as_messages(request):
        queueing.retry(get_object_or_404(request.user.workspace.jobs, pk=pk))
    return redirect_back(request, "jobs")
