"""The leaderboard, and a study's metrics."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.scoring import correlation, retrieval, systems
from analysis.scoring.reports.corpora import retrieval_sections
from analysis.scoring.reports.studies import correlation_sections
from analysis.scoring.reports.systems import leaderboard_sections
from analysis.scoring.scope import Scope, splits_of, usual_split
from analysis.scoring.storing import start_scoring, unfinished_jobs
from annotation.views.studies import chosen_kind, get_study
from corpus.models import Corpus, Split
from d2s_eval.errors import Refusal
from d2s_eval.pages import ResearcherRequest, errors_as_messages
from engine.metrics.names import ROUGES
from generation.versions import written_versions
from stats.blocks import Report


class ViewForm(forms.Form):
    rouge = forms.ChoiceField(label="Metric", choices=ROUGES, required=False)
    against = forms.ChoiceField(label="Compare with", required=False)

    def __init__(self, data: Any, scope: Scope) -> None:
        super().__init__(data)
        written = [(name, str(version)) for name, version in systems.versions_in(scope).items()]
        self.fields["against"].choices = [("", "The leader"), *written]  # type: ignore[attr-defined]


def leaderboard(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    scope = Scope(corpus, request.GET.get("split", usual_split(corpus)))
    if scope.split not in ("", *Split.values):
        raise Http404
    if request.method == "POST":
        with errors_as_messages(request):
            if "retrieval" in request.POST:
                retrieval.start_retrieval(scope)
            else:
                start_scoring(corpus, written_versions(corpus).values())
        return redirect(request.get_full_path())

    form = ViewForm(request.GET, scope)
    form.full_clean()
    rouge = form.cleaned_data.get("rouge") or "paper"
    board = systems.leaderboard(scope, form.cleaned_data.get("against", ""), rouge)
    context = {
        "scope": scope,
        "splits": splits_of(corpus),
        "form": form,
        "board": board,
        "report": Report(list(leaderboard_sections(board, rouge))),
        **_jobs(corpus),
    }
    if scope.items.with_document().exists():
        found = retrieval.retrieval_scores(scope)
        context |= {"retrieval": found, "retrieval_report": Report(list(retrieval_sections(found)))}
    return render(request, "scoring/leaderboard.html", context)


def study_metrics(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    context = chosen_kind(request, study)
    if request.method == "POST":
        with errors_as_messages(request):
            correlation.start_scoring_study(study, context["kind"])
        return redirect(request.get_full_path())
    try:
        result = correlation.study_correlations(study, context["kind"])
    except Refusal as refusal:
        context["refusal"] = refusal
    else:
        context |= {"unscored": result["unscored"], "report": Report(list(correlation_sections(result)))}
        if result["unscored"]:
            context |= _jobs(study.workspace.corpora.get(name=result["corpus"]))
    return render(request, "scoring/study.html", context)


def _jobs(corpus: Corpus) -> dict[str, Any]:
    jobs = unfinished_jobs(corpus)
    return {"jobs": jobs, "at_work": {job.queue for job in jobs if job.is_active}}
