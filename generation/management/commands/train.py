from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.commands import WorkspaceOption, open_workspace
from d2s_eval.jobs.watching import see_through
from d2s_eval.names import find
from generation.runs import TRAINABLE, start_training

app: Typer[..., None] = Typer()


@app.command()
def train(
    system: Annotated[str, typer.Argument(help=f"One of {', '.join(TRAINABLE)}.")],
    corpus: Annotated[str, typer.Option(help="Only this corpus.")] = "",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Train on the train split, keep the epoch that is best on val, and store it as a new version."""
    space = open_workspace(workspace)
    job = start_training(
        space, system, corpus=find(space.corpora.all(), corpus) if corpus else None, seed=seed
    )
    see_through(job)
    print(job.message)
