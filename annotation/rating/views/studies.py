"""The list of rating studies, and a study's overview and raters."""

from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.lifecycle import clone_study
from annotation.models import Kind, Place, Rater
from annotation.payment import with_prolific_id
from annotation.places import release_silent
from annotation.rating import monitoring, tasks
from annotation.rating.checks.stored import current_check
from annotation.rating.lifecycle import generate_missing
from annotation.rating.lookups import get_rating_study, rating_studies
from annotation.stale_pages import require_design_seen
from annotation.views.studies import chosen_kind, overview_context, shared_action
from d2s_eval.corpus.models import Task
from d2s_eval.design.protocol import Design
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, page_of, posted_value


def studies(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    places = Place.objects.filter(plan=OuterRef("plan")).order_by("-number").values("number")[:1]
    finished = Count("raters", Q(raters__kind=Kind.REAL, raters__status=Rater.Status.COMPLETE))
    rows = rating_studies(workspace).annotate(places=Subquery(places), finished=finished).order_by("-pk")
    context = {"page": page_of(request, rows), "has_items": workspace.corpora.exists()}
    return render(request, "rating/list.html", context)


def overview(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort = context["cohort"]
    context |= overview_context(cohort)
    context |= {"design": study.design, "job": tasks.unfinished_job(study)}
    if not study.is_frozen:
        generating = study.workspace.jobs.filter(queue=Queue.GPU, status__in=Job.ACTIVE)
        context["outputs"] = Task(study.design_as(Design).task).plural
        context |= {"check": current_check(study), "generating": generating.defer("arguments")}
    if context["progress"]:
        context["systems"] = cohort.plan.versions_by_name().values()
    return render(request, "rating/overview.html", context)


def raters(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort = context["cohort"]
    if cohort.plan:
        release_silent(cohort.plan)
    found = with_prolific_id(cohort.raters, request.GET.get("participant", ""))
    page = page_of(request, monitoring.with_quality(found))
    rows = [(rater, monitoring.flags(rater)) for rater in page]
    context |= {"page": page, "rows": rows, "on_prolific": study.is_on_prolific(cohort.kind)}
    return render(request, "rating/raters.html", context)


@require_POST
def act(request: ResearcherRequest, name: str, action: str) -> HttpResponse:
    """Handle a button of the overview."""
    study, by = get_rating_study(request, name), request.user
    with errors_as_messages(request):
        match action:
            case "generate":
                generate_missing(study)
            case "open" | "pilot":
                require_design_seen(request, study)
                if not tasks.start(study, "open" if action == "open" else "pilot", by):
                    return redirect("recruit", name)
            case "clone":
                return redirect(clone_study(study, posted_value(request, "name", str), by=by))
            case "add-places":
                _, generating = tasks.start_adding(study, posted_value(request, "count", int), by)
                if generating:
                    messages.info(
                        request, "Those places need new outputs. Add them again when these jobs are done."
                    )
                    return redirect("jobs")
            case _:
                return shared_action(request, study, action)
    return redirect(study)
