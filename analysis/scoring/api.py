"""The API of scores. A GET never starts work; a POST to the same address scores whatever is still `unscored`."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from rest_framework import serializers

from analysis.scoring import corpora, retrieval, systems
from analysis.scoring.scope import Scope
from analysis.scoring.storing import start_scoring
from d2s_eval.api.inputs import Input, OptionalText, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.api import get_corpus
from d2s_eval.corpus.models import Split, Task
from d2s_eval.engine.metrics.names import ROUGES
from d2s_eval.jobs.api import JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Scores")


class ScopeInput(Input):
    split = serializers.ChoiceField(Split.values, default="", allow_blank=True, help_text="By default, all.")
    paper = Texts(default=list, max_length=500, help_text="Only these papers.")


class OutputsQuery(ScopeInput):
    task = serializers.ChoiceField(
        Task.values, default="", allow_blank=True, help_text="By default, what the system has written."
    )
    against = OptionalText(
        max_length=120,
        help_text="A system to compare with, on the items that both have. NAME@1 is its first version.",
    )


class LeaderboardQuery(OutputsQuery):
    rouge = serializers.ChoiceField(
        list(ROUGES),
        default="",
        allow_blank=True,
        help_text="The kind of ROUGE that ranks the systems. By default, that of the task's paper.",
    )
    all_versions = serializers.BooleanField(
        default=False, help_text="Rank each system's earlier versions too."
    )


class SystemQuery(OutputsQuery):
    system = serializers.CharField(max_length=120)


class ScoresSerializer(serializers.Serializer[Any]):
    result = serializers.DictField(source="*", help_text="As `d2s-eval score --json` prints it.")


def in_scope(action: Callable[..., Any]) -> Callable[..., Any]:
    """Turn the fields that choose items into a `Scope` for the action, and pass the other fields on."""

    @wraps(action)
    def endpoint(
        request: ResearcherRequest,
        name: str,
        split: str,
        paper: Sequence[str],
        task: str = Task.SLIDE,
        **rest: Any,
    ) -> Any:
        corpus, system = get_corpus(request, name), rest.get("system") or rest.get("against", "")
        chosen = Task(task) if task else systems.usual_task(corpus.workspace, name, system)
        scope = Scope(corpus, split, sorted(set(paper)), chosen)
        if paper:
            scope.check()
        return action(scope, **rest)

    return endpoint


@api.get("corpora/<slug:name>/leaderboard/", takes=LeaderboardQuery, returns=ScoresSerializer)
@in_scope
def read_leaderboard(scope: Scope, **view: Any) -> dict[str, Any]:
    """Rank the systems. Those in one of `groups` wrote the same items. Outputs that are `unscored` are left out."""
    return systems.leaderboard(scope, **view)


@api.post("corpora/<slug:name>/leaderboard/", returns=JobsSerializer, is_pending=bool)
def score_outputs(request: ResearcherRequest, name: str) -> list[Job]:
    """Score every output in the corpus that has no scores yet."""
    return _listed(start_scoring(get_corpus(request, name)))


@api.get("corpora/<slug:name>/scores/", takes=SystemQuery, returns=ScoresSerializer)
@in_scope
def read_system_scores(scope: Scope, system: str, against: str) -> dict[str, Any]:
    """Show one system's scores.

    `coverage` counts the scored `outputs`, and those `unscored` until a POST to the leaderboard. `empty` outputs,
    among them those on which a model `failed`, score 0. Items that are `not_run` are left out.
    """
    return systems.system_scores(scope, system, against)


@api.get("corpora/<slug:name>/retrieval/", takes=ScopeInput, returns=ScoresSerializer)
@in_scope
def read_retrieval_scores(scope: Scope) -> dict[str, Any]:
    """Show each retrieval method's scores, and name the methods that are `unscored`."""
    return retrieval.retrieval_scores(scope)


@api.post("corpora/<slug:name>/retrieval/", takes=ScopeInput, returns=JobsSerializer, is_pending=bool)
@in_scope
def score_retrieval(scope: Scope) -> list[Job]:
    """Run the retrieval methods that are `unscored` on these items."""
    return _listed(retrieval.start_retrieval(scope))


@api.get("corpora/<slug:name>/statistics/", returns=ScoresSerializer)
def read_corpus_statistics(request: ResearcherRequest, name: str) -> dict[str, Any]:
    """Show the lengths and novel n-grams of the authors' slides. An `unmeasured` split is missing from `splits`."""
    return corpora.corpus_statistics(get_corpus(request, name))


@api.post("corpora/<slug:name>/statistics/", returns=JobsSerializer, is_pending=bool)
def measure_corpus(request: ResearcherRequest, name: str) -> list[Job]:
    """Measure the lengths and novel n-grams of the authors' slides."""
    return _listed(corpora.start_statistics(get_corpus(request, name)))


def _listed(job: Job | None) -> list[Job]:
    return [job] if job else []


urlpatterns = api.urlpatterns()
