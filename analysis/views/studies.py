"""A study's results and exports."""

from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import analyses
from analysis.alterations import count_altered
from analysis.answer_tables import answer_tables, design_of, filled_tables
from analysis.exports import export_table, table_names
from analysis.groups import splitting_fields
from analysis.looks import count_early_looks
from analysis.marks import span_questions
from analysis.scores import score_ranges
from analysis.views.analyses import report_context
from annotation.cohorts import Cohort, find_cohort
from annotation.models import Kind
from annotation.rating.bots import run_bots, start_bots
from annotation.rating.cohorts import latest_trial, submissions_of
from annotation.rating.lookups import get_rating_study
from annotation.rating.planning import count_places
from annotation.rating.viewing_tables import has_page_times
from annotation.views.studies import chosen_kind
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.registry import task_name
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages

MOST_PREVIEWED = 100
DESCRIPTIONS = {
    "rounds": "One row for each round, with its time, its flags and any comment.",
    "raters": "One row for each rater, with their outcome and background answers. No identifiers.",
    "payment": "Whom to pay, partial finishers included. The only table here with Prolific IDs or names.",
    "altered": "One row for each output that raters did not see as written, with both texts.",
    "pages": "One row for each page that a rater saw, with the seconds that it was on screen.",
    "quiz": "One row for each answer to an item's own questions, with the right answer.",
}


def results(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort = context["cohort"]
    if request.method == "POST":
        analyses.analyse_cohort(cohort, by=request.user)
        return redirect(request.get_full_path() if "by" in request.GET else f"{request.path}?{cohort.query}")

    design = design_of(cohort)
    context |= _chosen_split(request, cohort)
    bots = study.workspace.jobs.filter(task=task_name(run_bots), arguments__study_id=study.pk)
    if cohort.kind == Kind.SIMULATED and (job := bots.filter(status__in=Job.ACTIVE).first()):
        context["job"] = job
    elif analysis := analyses.visible_analysis(cohort, by=request.user):
        analysis = analyses.split_analysis(analysis, context["split_by"])
        analysis.cohort = cohort
        context |= report_context(analysis) | {"is_current": analyses.is_current(analysis)}
    context |= {
        "needs_a_look": analyses.needs_a_look(study, cohort.kind),
        "has_answers": submissions_of(cohort).exists(),
        "has_bots": any(each.kind == Kind.SIMULATED and not each.is_earlier for each in context["cohorts"]),
        "altered": count_altered(cohort.plan),
        "early_looks": count_early_looks(cohort),
        "has_statistics": analyses.has_statistics(cohort),
        "has_scores": bool(score_ranges(design)),
        "has_spans": bool(span_questions(design)),
        "only_exported": [each.name for each in design.questions if not each.table.analysed_as],
    }
    return render(request, "analysis/results.html", context)


@require_POST
def simulate(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    with errors_as_messages(request):
        places = study.plan.places.count() if study.plan else count_places(study)
        start_bots(study, min(places, MOST_PREVIEWED), by=request.user)
        return redirect(reverse("results", args=[name], query={"data": Kind.SIMULATED}))
    return redirect(study)


def exports(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort, known = context["cohort"], answer_tables()
    answers = [
        (table, questions, known[table].columns)
        for table, questions in filled_tables(design_of(cohort)).items()
    ]
    tables = dict(DESCRIPTIONS)
    if not count_altered(cohort.plan):
        del tables["altered"]
    if not has_page_times(cohort):
        del tables["pages"]
    if not any(each.asks_item_questions for each in design_of(cohort).asked):
        del tables["quiz"]
    context |= _chosen_split(request, cohort) | {
        "answers": answers,
        "tables": tables.items(),
        "formats": list(Format),
        "needs_a_look": analyses.needs_a_look(study, cohort.kind),
    }
    return render(request, "analysis/exports.html", context)


def export(request: ResearcherRequest, name: str, table: str, suffix: str) -> HttpResponseBase:
    study = get_rating_study(request, name)
    if table not in table_names() or suffix not in list(Format):
        raise Http404
    if "data" in request.GET:
        cohort = chosen_kind(request, study)["cohort"]
    else:
        cohort = latest_trial(study) if "pilot" in request.GET else find_cohort(study)
    try:
        found = export_table(cohort, table, split_by=request.GET.get("by", ""), by=request.user)
    except Refusal:
        raise Http404 from None
    return download(found, Format(suffix), for_excel=True)


def _chosen_split(request: ResearcherRequest, cohort: Cohort) -> dict[str, Any]:
    """Return the fields of the items' metadata that a page offers, and the one that `?by=` chooses."""
    fields, chosen = splitting_fields(cohort.plan), request.GET.get("by", "")
    if chosen and chosen not in fields:
        raise Http404
    return {"splitting_fields": fields, "split_by": chosen}
