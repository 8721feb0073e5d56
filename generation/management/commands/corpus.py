from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.commands import JsonOption, WorkspaceOption, open_workspace, print_json
from generation.importing import import_talks
from readers.sciduet import read_sciduet

app: Typer[..., None] = Typer(help="Import SciDuet.")


@app.command(name="import")
def import_corpus(
    path: Annotated[Path, typer.Argument(help="A clone of IBM/document2slides.")],
    name: Annotated[str, typer.Option(help="The corpus's name.")] = "sciduet",
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Import papers, decks, splits and the experts' slides. Importing twice changes nothing."""
    talks = read_sciduet(path)
    corpus = import_talks(open_workspace(workspace), name, talks)
    slides = sum(len(talk.deck) for talk in talks)
    experts = sum(len(talk.expert_slides) for talk in talks)
    if as_json:
        print_json({"corpus": corpus.name, "papers": len(talks), "slides": slides, "expert_slides": experts})
    else:
        print(f"The corpus {corpus} has {len(talks):,} papers, {slides:,} slides and {experts:,} by experts.")


@app.command(name="list")
def list_corpora(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the corpora."""
    for corpus in open_workspace(workspace).corpora.all():
        print(f"{corpus}\t{corpus.papers.count():,} papers\t{corpus.items.count():,} items")
