"""A study's results and exports."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import analyses
from analysis.alterations import count_altered
from analysis.exports import TableName, export_table
from analysis.looks import count_early_looks
from analysis.views.analyses import report_context
from annotation.cohorts import find_cohort
from annotation.models import Kind
from annotation.rating.bots import run_bots, start_bots
from annotation.rating.cohorts import latest_trial, submissions_of
from annotation.rating.lookups import get_rating_study
from annotation.rating.planning import DraftPlan
from annotation.views.studies import chosen_kind
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.registry import task_name
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages

MOST_PREVIEWED = 100
DESCRIPTIONS = {
    TableName.RATINGS: "One row for each score: rater, paper, item, system, dimension, score, position.",
    TableName.RANKINGS: "One row for each output ranked.",
    TableName.ROUNDS: "One row for each round, with its time, its flags and any comment.",
    TableName.RATERS: "One row for each rater, with their outcome and background answers. No identifiers.",
    TableName.PAYMENT: "Whom to pay, partial finishers included. The only table here with Prolific IDs or names.",
    TableName.ALTERED: "One row for each output that raters did not see as written, with both texts.",
}


def results(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort = context["cohort"]
    if request.method == "POST":
        analyses.analyse_cohort(cohort, by=request.user)
        return redirect(f"{request.path}?{cohort.query}")

    bots = study.workspace.jobs.filter(task=task_name(run_bots), arguments__study_id=study.pk)
    if cohort.kind == Kind.SIMULATED and (job := bots.filter(status__in=Job.ACTIVE).first()):
        context["job"] = job
    elif analysis := analyses.visible_analysis(cohort, by=request.user):
        analysis.cohort = cohort
        context |= report_context(analysis) | {"is_current": analyses.is_current(analysis)}
    context |= {
        "needs_a_look": analyses.needs_a_look(study, cohort.kind),
        "has_answers": submissions_of(cohort).exists(),
        "has_bots": any(each.kind == Kind.SIMULATED and not each.is_earlier for each in context["cohorts"]),
        "altered": count_altered(cohort.plan),
        "early_looks": count_early_looks(cohort),
    }
    return render(request, "analysis/results.html", context)


@require_POST
def simulate(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    with errors_as_messages(request):
        places = study.plan.places.count() if study.plan else len(DraftPlan.of(study).numbers)
        start_bots(study, min(places, MOST_PREVIEWED), by=request.user)
        return redirect(reverse("results", args=[name], query={"data": Kind.SIMULATED}))
    return redirect(study)


def exports(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    context = chosen_kind(request, study)
    cohort, tables = context["cohort"], dict(DESCRIPTIONS)
    if not count_altered(cohort.plan):
        del tables[TableName.ALTERED]
    context |= {
        "tables": tables.items(),
        "formats": list(Format),
        "needs_a_look": analyses.needs_a_look(study, cohort.kind),
    }
    return render(request, "analysis/exports.html", context)


def export(request: ResearcherRequest, name: str, table: str, suffix: str) -> HttpResponseBase:
    study = get_rating_study(request, name)
    if table not in list(TableName) or suffix not in list(Format):
        raise Http404
    if "data" in request.GET:
        cohort = chosen_kind(request, study)["cohort"]
    else:
        cohort = latest_trial(study) if "pilot" in request.GET else find_cohort(study)
    return download(export_table(cohort, TableName(table), by=request.user), Format(suffix), for_excel=True)
