from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.corpus.models import Split, Task
from d2s_eval.engine.systems import RETRIEVERS
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import WorkspaceOption, open_workspace
from generation.runs import select_items, start_generation
from generation.versions import DEFAULT_RETRIEVER, model_version

app: Typer[..., None] = Typer()


@app.command()
def generate(
    system: Annotated[str, typer.Option(help="Such as bartkeyword. `d2s-eval systems list` has them all.")],
    task: Annotated[Task | None, typer.Option(help="The default is what the system writes.")] = None,
    split: Annotated[Split | None, typer.Option(help="Only this split.")] = None,
    paper: Annotated[list[str] | None, typer.Option(help="Only this paper. Repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Only so many, drawn with seed 0.")] = None,
    corpus: Annotated[str, typer.Option(help="Only this corpus.")] = "",
    retriever: Annotated[str, typer.Option(help=f"One of {', '.join(RETRIEVERS)}.")] = DEFAULT_RETRIEVER,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Write a slide for each title, or a summary of each paper. A stopped run carries on."""
    space = open_workspace(workspace)
    version = model_version(space, system, retriever, task=task)
    within = find(space.corpora.all(), corpus) if corpus else None
    items = select_items(
        space,
        task=version.task,
        corpus=within,
        split=split or "",
        papers=paper or (),
        limit=limit,
        sample=sample,
    )
    job = start_generation(version, items)
    see_through(job)
    print(f"{version} has written the {len(items):,} chosen. {job.message}".strip())
