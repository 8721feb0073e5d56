"""The researcher's list of raters."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import moderation, monitoring
from annotation.cohorts import cohort_of
from annotation.models import Rater, StudyType
from annotation.payment import with_prolific_id
from annotation.places import release_silent
from annotation.views.studies import chosen_kind, get_study
from annotation.work import work_of
from d2s_eval.web.pages import PAGE_SIZE, ResearcherRequest, errors_as_messages, page_of, posted_value


def raters(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    context = chosen_kind(request, study)
    cohort = context["cohort"]
    if cohort.plan:
        release_silent(cohort.plan)
    found = with_prolific_id(cohort.raters, request.GET.get("participant", ""))
    page = page_of(request, monitoring.with_quality(found))
    rows = [(rater, monitoring.flags(rater)) for rater in page]
    context |= {"page": page, "rows": rows, "on_prolific": study.is_on_prolific(cohort.kind)}
    return render(request, "studies/raters.html", context)


@require_POST
def act(request: ResearcherRequest, name: str, pk: int, action: str) -> HttpResponse:
    study = get_study(request, name, task=None)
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
    study = get_study(request, name, task=None)
    rater = get_object_or_404(study.raters, pk=pk)
    if request.method == "POST":
        moderation.withdraw(rater, by=request.user)
        messages.success(request, f"{rater} has withdrawn, and their answers are erased.")
        return redirect(_list_url(rater))
    context = {
        "study": study,
        "rater": rater,
        "done": work_of(rater.plan).done(rater),
        "on_prolific": study.is_on_prolific(rater.kind),
        "back": _list_url(rater),
    }
    return render(request, "studies/withdraw.html", context)


def _list_url(rater: Rater) -> str:
    route = "raters" if rater.study.task == StudyType.RATING else "annotators"
    cohort = cohort_of(rater.plan, rater.kind)
    page = cohort.raters.filter(number__lt=rater.number).count() // PAGE_SIZE + 1
    return f"{reverse(route, args=[rater.study.name])}?{cohort.query}&page={page}"
