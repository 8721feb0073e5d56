"""Reading scores never starts work. A POST to the same address scores whatever is still `unscored`."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from analysis.scoring import correlation, retrieval, systems
from analysis.scoring.scope import Scope
from analysis.scoring.storing import start_scoring
from annotation.api.raters import KindQuery
from annotation.views.studies import get_study
from corpus.models import Split
from d2s_eval.api.inputs import Input, OptionalText, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.jobs.api import JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.pages import ResearcherRequest
from engine.metrics.names import ROUGES
from generation.versions import written_versions

api = Routes("Scores")


class ScopeInput(Input):
    split = serializers.ChoiceField(Split.values, default="", allow_blank=True, help_text="By default, all.")
    paper = Texts(default=list, max_length=500, help_text="Only these papers.")


class LeaderboardQuery(ScopeInput):
    against = OptionalText(max_length=100, help_text="The system to compare with. By default, the leader.")
    rouge = serializers.ChoiceField(list(ROUGES), default="paper", help_text="Whose ROUGE-1 F ranks them.")


class SystemQuery(ScopeInput):
    system = serializers.CharField(max_length=100)
    against = OptionalText(max_length=100, help_text="A system to compare with, on the items that both have.")


class ScoresSerializer(serializers.Serializer[Any]):
    result = serializers.DictField(source="*", help_text="As `d2s-eval score --json` prints it.")


@api.get("corpora/<slug:name>/leaderboard/", takes=LeaderboardQuery, returns=ScoresSerializer)
def read_leaderboard(
    request: ResearcherRequest, name: str, against: str, rouge: str, **choice: Any
) -> dict[str, Any]:
    """Systems in one of `groups` wrote the same items. Outputs that are `unscored` are left out."""
    return systems.leaderboard(_scope(request, name, **choice), against, rouge)


@api.post("corpora/<slug:name>/leaderboard/", returns=JobsSerializer, is_pending=bool)
def score_outputs(request: ResearcherRequest, name: str) -> list[Job]:
    """Those of each system's newest version that have no scores yet."""
    corpus = _scope(request, name).corpus
    return _listed(start_scoring(corpus, written_versions(corpus).values()))


@api.get("corpora/<slug:name>/scores/", takes=SystemQuery, returns=ScoresSerializer)
def read_system_scores(
    request: ResearcherRequest, name: str, system: str, against: str, **choice: Any
) -> dict[str, Any]:
    """`coverage` counts the outputs that are scored, that failed, and that wait for a POST to the leaderboard."""
    return systems.system_scores(_scope(request, name, **choice), system, against)


@api.get("corpora/<slug:name>/retrieval/", takes=ScopeInput, returns=ScoresSerializer)
def read_retrieval_scores(request: ResearcherRequest, name: str, **choice: Any) -> dict[str, Any]:
    return retrieval.retrieval_scores(_scope(request, name, **choice))


@api.post("corpora/<slug:name>/retrieval/", takes=ScopeInput, returns=JobsSerializer, is_pending=bool)
def score_retrieval(request: ResearcherRequest, name: str, **choice: Any) -> list[Job]:
    """Runs the methods that are `unscored` on these items."""
    return _listed(retrieval.start_retrieval(_scope(request, name, **choice)))


@api.get("studies/<slug:name>/metrics/", takes=KindQuery, returns=ScoresSerializer)
def read_metric_correlations(request: ResearcherRequest, name: str, kind: str) -> dict[str, Any]:
    """Refused while real answers are coming in. `dimensions` is empty while any output is `unscored`."""
    return correlation.study_correlations(get_study(request, name), kind)


@api.post("studies/<slug:name>/metrics/", takes=KindQuery, returns=JobsSerializer, is_pending=bool)
def score_rated_outputs(request: ResearcherRequest, name: str, kind: str) -> list[Job]:
    return _listed(correlation.start_scoring_study(get_study(request, name), kind))


def _scope(request: ResearcherRequest, name: str, split: str = "", paper: Sequence[str] = ()) -> Scope:
    scope = Scope(get_object_or_404(request.user.workspace.corpora, name=name), split, sorted(set(paper)))
    if paper:
        scope.check()
    return scope


def _listed(job: Job | None) -> list[Job]:
    return [job] if job else []


urlpatterns = api.urlpatterns()
