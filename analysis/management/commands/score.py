from collections.abc import Iterable
from typing import Annotated, Any

import typer
from django_typer.management import Typer

from analysis.judges.printing import print_comparison
from analysis.judges.reports import start_metrics
from analysis.scoring import corpora, retrieval, systems
from analysis.scoring.reports.corpora import retrieval_sections, statistics_sections
from analysis.scoring.reports.systems import leaderboard_sections, system_sections
from analysis.scoring.scope import Scope, choose_scope, usual_split
from analysis.scoring.storing import start_scoring
from analysis.terminal import print_report
from annotation.cohorts import find_cohort
from annotation.rating.lookups import rating_studies
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.corpus.models import Split, Task
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import JsonOption, WorkspaceOption, open_workspace, print_json
from d2s_eval.stats.blocks import Report, Section

app: Typer[..., None] = Typer()

Outcome = tuple[dict[str, Any], Iterable[Section]]


@app.command()
def score(
    system: Annotated[str, typer.Option(help="Score its stored outputs. NAME@1 is its first version.")] = "",
    against: Annotated[str, typer.Option(help="Compare with this system, on the items that both have.")] = "",
    task: Annotated[Task | None, typer.Option(help="The default is what the system has written.")] = None,
    all_versions: Annotated[bool, typer.Option("--all-versions", help="Rank earlier versions too.")] = False,
    of_retrieval: Annotated[
        bool, typer.Option("--retrieval", help="Score the retrievers, by default on the test split.")
    ] = False,
    of_statistics: Annotated[
        bool, typer.Option("--statistics", help="Describe the corpus's splits.")
    ] = False,
    study: Annotated[
        str, typer.Option(help="Hold the metrics, and any judges, against this study's raters.")
    ] = "",
    corpus: Annotated[str, typer.Option(help="The corpus, where several fit.")] = "",
    split: Annotated[Split | None, typer.Option(help="Only this split.")] = None,
    paper: Annotated[list[str] | None, typer.Option(help="Only this paper. Repeatable.")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Compute ROUGE and other automatic metrics. With no system, every system in the corpus is ranked."""
    if sum(map(bool, (system, all_versions, of_retrieval, of_statistics, study))) > 1:
        raise Refusal("Choose one of --system, --all-versions, --retrieval, --statistics and --study.")
    if against and (of_retrieval or of_statistics or study):
        raise Refusal("--against compares systems' outputs, so it goes with --system or stands alone.")
    if study and (corpus or task or split or paper):
        raise Refusal(
            "A study has chosen its own items, so --study takes no --corpus, --task, --split or --paper."
        )
    if task == Task.SUMMARY and (of_retrieval or of_statistics):
        raise Refusal("--retrieval and --statistics are about slides, so they take no --task summary.")
    if of_statistics and paper:
        raise Refusal("--statistics describes whole splits, so it takes no --paper.")

    space = open_workspace(workspace)
    if study:
        cohort = find_cohort(find(rating_studies(space), study))
        _wait_for(start_metrics(cohort))
        return print_comparison(cohort, as_json=as_json)

    if task is None:
        task = (
            Task.SLIDE
            if of_retrieval or of_statistics
            else systems.usual_task(space, corpus, system or against)
        )
    part, papers = split.value if split else "", sorted(set(paper or ()))
    scope = choose_scope(space, corpus, system, split=part, papers=papers, task=task)
    scope.check()
    if of_retrieval:
        outcome = _retrieval(scope)
    elif of_statistics:
        outcome = _statistics(scope)
    else:
        outcome = _system(scope, system, against) if system else _leaderboard(scope, against, all_versions)
    return _show(*outcome, as_json)


def _system(scope: Scope, system: str, against: str) -> Outcome:
    versions = [systems.scored_version(scope, name) for name in (system, against) if name]
    _wait_for(start_scoring(scope.corpus, versions))
    result = systems.system_scores(scope, system, against)
    return result, system_sections(result)


def _leaderboard(scope: Scope, against: str, all_versions: bool) -> Outcome:
    _wait_for(start_scoring(scope.corpus, systems.ranked_versions(scope, against, all_versions)))
    result = systems.leaderboard(scope, against, all_versions=all_versions)
    if not result["groups"]:
        raise Refusal(
            f"No system has outputs for {scope}. Run `d2s-eval generate` or `d2s-eval outputs import`."
        )
    return result, leaderboard_sections(result)


def _retrieval(scope: Scope) -> Outcome:
    if not (scope.split or scope.papers):
        scope = Scope(scope.corpus, usual_split(scope.corpus))
    _wait_for(retrieval.start_retrieval(scope))
    result = retrieval.retrieval_scores(scope)
    return result, retrieval_sections(result)


def _statistics(scope: Scope) -> Outcome:
    _wait_for(corpora.start_statistics(scope.corpus))
    result = corpora.corpus_statistics(scope.corpus, scope.split)
    return result, statistics_sections(result)


def _wait_for(job: Job | None) -> None:
    if job:
        see_through(job)


def _show(result: dict[str, Any], sections: Iterable[Section], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_report(Report(list(sections)))
