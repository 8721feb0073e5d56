"""The researcher's list of raters."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import moderation, monitoring
from annotation.models import Task
from annotation.payment import with_prolific_id
from annotation.places import release_silent
from annotation.views.studies import chosen_kind, get_study
from d2s_eval.pages import PAGE_SIZE, ResearcherRequest, errors_as_messages, page_of, posted_value


def raters(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    context = chosen_kind(request, study)
    if plan := monitoring.plan_with_answers(study, context["kind"]):
        release_silent(plan)
    found = with_prolific_id(study.raters.filter(kind=context["kind"]), request.GET.get("participant", ""))
    page = page_of(request, monitoring.with_quality(found))
    rows = [(rater, monitoring.flags(rater)) for rater in page]
    return render(request, "studies/raters.html", context | {"page": page, "rows": rows})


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
            case _:
                raise Http404
    page = (rater.number - 1) // PAGE_SIZE + 1
    return redirect(
        reverse(
            "raters" if study.task == Task.RATING else "annotators",
            args=[name],
            query={"data": rater.kind, "page": page},
        )
    )
