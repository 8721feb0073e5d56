"""The leaderboard, and a corpus's statistics."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.scoring import corpora, retrieval, systems
from analysis.scoring.reports.corpora import retrieval_sections, statistics_sections
from analysis.scoring.reports.systems import leaderboard_sections
from analysis.scoring.scope import Scope, splits_of, written_split
from analysis.scoring.storing import start_scoring, unfinished_jobs
from d2s_eval.corpus.models import Corpus, Split, Task
from d2s_eval.engine.metrics.names import rouges_of
from d2s_eval.stats.blocks import Report
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages


class ViewForm(forms.Form):
    rouge = forms.ChoiceField(label="Metric", required=False)
    against = forms.ChoiceField(label="Compare with", required=False)
    all_versions = forms.BooleanField(label="Rank earlier versions too", required=False)

    def __init__(self, data: Any, scope: Scope) -> None:
        super().__init__(data)
        kinds, versions = rouges_of(scope.task), systems.versions_in(scope)
        earlier = {name for name, each in versions.items() if name != each.system.name}
        written = [
            (name, f"{each}, version {each.number}" if name in earlier else str(each))
            for name, each in versions.items()
        ]
        self.fields["against"].choices = [("", "The leader"), *written]  # type: ignore[attr-defined]
        self.fields["rouge"].choices = [(kind.name, kind.caption) for kind in kinds]  # type: ignore[attr-defined]
        if len(kinds) == 1:
            del self.fields["rouge"]
        if not earlier:
            del self.fields["all_versions"]


def leaderboard(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    task = request.GET.get("task") or systems.usual_task(request.user.workspace, name)
    split = request.GET["split"] if "split" in request.GET else written_split(corpus, task)
    if split not in ("", *Split.values) or task not in Task.values:
        raise Http404
    scope = Scope(corpus, split, task=Task(task))
    if request.method == "POST":
        with errors_as_messages(request):
            if "retrieval" in request.POST:
                retrieval.start_retrieval(scope)
            else:
                start_scoring(corpus)
        return redirect(request.get_full_path())

    form = ViewForm(request.GET, scope)
    form.full_clean()
    board = systems.leaderboard(scope, **form.cleaned_data)
    context = {
        "scope": scope,
        "splits": splits_of(corpus),
        "has_summaries": corpus.items.to_write(Task.SUMMARY).exists(),
        "form": form,
        "board": board,
        "report": Report(list(leaderboard_sections(board))),
        **_jobs(corpus),
    }
    if scope.items.with_document(Task.SLIDE).exists():
        found = retrieval.retrieval_scores(scope)
        context |= {"retrieval": found, "retrieval_report": Report(list(retrieval_sections(found)))}
    return render(request, "scoring/leaderboard.html", context)


def statistics(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    if request.method == "POST":
        with errors_as_messages(request):
            corpora.start_statistics(corpus)
        return redirect(request.path)
    result = corpora.corpus_statistics(corpus)
    report = Report(list(statistics_sections(result)))
    context = {"corpus": corpus, "unmeasured": result["unmeasured"], "report": report, **_jobs(corpus)}
    return render(request, "scoring/statistics.html", context)


def _jobs(corpus: Corpus) -> dict[str, Any]:
    jobs = unfinished_jobs(corpus)
    return {"jobs": jobs, "at_work": {job.queue for job in jobs if job.is_active}}
