"""The list of studies, and a study's overview."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.cohorts import KINDS, list_cohorts, pick_cohort
from annotation.corpora import delete_corpus
from annotation.models import Kind, Place, Rater, Study, StudyType
from annotation.monitoring import progress
from annotation.rating.checks import check_design
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, page_of, posted_value

TRANSITIONS: dict[str, Callable[..., None]] = {
    "pilot": lifecycle.start_pilot,
    "open": lifecycle.open_study,
    "pause": lifecycle.pause_study,
    "close": lifecycle.close_study,
}


def get_study(request: ResearcherRequest, name: str, task: StudyType | None = StudyType.RATING) -> Study:
    """With no task, a study or a labelling project."""
    return get_object_or_404(
        request.user.workspace.studies.filter(task__in=[task] if task else StudyType.values), name=name
    )


def chosen_kind(request: ResearcherRequest, study: Study) -> dict[str, Any]:
    """Return whose answers a page shows (`?data=pilot&design=1`), and the cohorts that it can switch to."""
    cohorts = list_cohorts(study)
    default = cohorts[0] if study.is_frozen or len(cohorts) == 1 else cohorts[1]
    kind, design = request.GET.get("data", default.kind), request.GET.get("design")
    if kind not in KINDS:
        raise Http404
    try:
        cohort = pick_cohort(cohorts, kind, int(design) if design else None)
    except (Refusal, ValueError):
        raise Http404 from None
    offered = cohorts if cohort in cohorts else [*cohorts, cohort]
    return {"study": study, "kind": cohort.kind, "cohort": cohort, "cohorts": offered}


def studies(request: ResearcherRequest) -> HttpResponse:
    places = Place.objects.filter(plan=OuterRef("plan")).order_by("-number").values("number")[:1]
    finished = Count("raters", Q(raters__kind=Kind.REAL, raters__status=Rater.Status.COMPLETE))
    rows = (
        request.user.workspace.studies.filter(task=StudyType.RATING)
        .annotate(places=Subquery(places), finished=finished)
        .order_by("-pk")
    )
    context = {"page": page_of(request, rows), "has_items": request.user.workspace.corpora.exists()}
    return render(request, "studies/list.html", context)


def overview(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    context = chosen_kind(request, study)
    context["events"] = study.events.all()[:50]
    if not study.is_frozen:
        context["check"] = check_design(study)
        context["generating"] = study.workspace.jobs.filter(queue=Queue.GPU, status__in=Job.ACTIVE).defer(
            "arguments"
        )
    cohort = context["cohort"]
    if cohort.plan and (study.is_frozen or cohort.kind != Kind.REAL):
        systems = cohort.plan.versions_by_name().values()
        context |= {"progress": progress(cohort.plan, cohort.kind), "systems": systems}
    return render(request, "studies/overview.html", context)


@require_POST
def remove_corpus(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    with errors_as_messages(request):
        delete_corpus(corpus)
        return redirect("corpora")
    return redirect("corpus", name)


@require_POST
def act(request: ResearcherRequest, name: str, action: str) -> HttpResponse:
    """The buttons of the overview."""
    study, by = get_study(request, name), request.user
    with errors_as_messages(request):
        match action:
            case "preview":
                return redirect(lifecycle.prepare_preview(study))
            case "generate":
                lifecycle.generate_missing(study)
            case "clone":
                return redirect(lifecycle.clone_study(study, posted_value(request, "name", str), by=by))
            case "delete":
                lifecycle.delete_study(study)
                return redirect("studies")
            case "add-places":
                if lifecycle.add_places(study, posted_value(request, "count", int), by=by):
                    messages.info(
                        request, "Those places need new outputs. Add them again when these jobs are done."
                    )
                    return redirect("jobs")
            case _ if action in TRANSITIONS:
                TRANSITIONS[action](study, by=by)
                if action in ("pilot", "open"):
                    return redirect("recruit", name)
            case _:
                raise Http404
    return redirect(study)
