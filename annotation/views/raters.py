"""The buttons beside each rater in a researcher's list."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import moderation
from annotation.cohorts import cohort_of
from annotation.lookups import get_any_study
from annotation.models import Rater
from d2s_eval.web.pages import PAGE_SIZE, ResearcherRequest, errors_as_messages, posted_value


@require_POST
def act(request: ResearcherRequest, name: str, pk: int, action: str) -> HttpResponse:
    study = get_any_study(request, name)
    rater = get_object_or_404(study.raters, pk=pk)
    with errors_as_messages(request):
        match action:
            case "exclude":
                moderation.exclude(rater, posted_value(request, "reason", str), by=request.user)
            case "include":
                moderation.include(rater, by=request.user)
            case "release":
                moderation.release(rater, by=request.user)
            case "revoke":
                moderation.revoke(rater, by=request.user)
            case "restore":
                moderation.restore(rater, by=request.user)
            case _:
                raise Http404
    return redirect(_list_url(rater))


def withdraw(request: ResearcherRequest, name: str, pk: int) -> HttpResponse:
    """Say what a withdrawal would erase, and erase it once that is confirmed."""
    study = get_any_study(request, name)
    rater = get_object_or_404(study.raters, pk=pk)
    if request.method == "POST":
        moderation.withdraw(rater, by=request.user)
        messages.success(request, f"{rater} has withdrawn, and their answers are erased.")
        return redirect(_list_url(rater))
    context = {
        "study": study,
        "rater": rater,
        "done": rater.plan.type.work.done(rater),
        "on_prolific": study.is_on_prolific(rater.kind),
        "back": _list_url(rater),
    }
    return render(request, "studies/withdraw.html", context)


def _list_url(rater: Rater) -> str:
    cohort = cohort_of(rater.plan, rater.kind)
    page = cohort.raters.filter(number__lt=rater.number).count() // PAGE_SIZE + 1
    return f"{reverse(rater.study.type.raters_route, args=[rater.study.name])}?{cohort.query}&page={page}"
