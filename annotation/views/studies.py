"""The parts of a study's overview that every type of study has, and the button that deletes a corpus."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.cohorts import KINDS, Cohort, list_cohorts, pick_cohort
from annotation.corpora import delete_corpus
from annotation.models import Study
from annotation.stale_pages import require_design_seen
from d2s_eval.errors import Refusal
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages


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


def overview_context(cohort: Cohort) -> dict[str, Any]:
    study = cohort.study
    return {"study": study, "progress": study.type.progress(cohort), "events": study.events.all()[:50]}


def shared_action(request: ResearcherRequest, study: Study, action: str) -> HttpResponse:
    """Handle a button that every overview has."""
    match action:
        case "preview":
            return redirect(lifecycle.prepare_preview(study))
        case "open":
            require_design_seen(request, study)
            lifecycle.open_study(study, by=request.user)
            return redirect("recruit", study.name)
        case "pause":
            lifecycle.pause_study(study, by=request.user)
        case "close":
            lifecycle.close_study(study, by=request.user)
        case "delete":
            lifecycle.delete_study(study)
            return redirect(study.type.list_route)
        case _:
            raise Http404
    return redirect(study)


@require_POST
def remove_corpus(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    with errors_as_messages(request):
        delete_corpus(corpus)
        return redirect("corpora")
    return redirect("corpus", name)
