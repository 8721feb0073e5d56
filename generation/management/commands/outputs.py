import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.identifiers.names import find
from d2s_eval.management.common import (
    ColumnOption,
    EncodingOption,
    JsonOption,
    ReferenceOption,
    SourceOption,
    WorkspaceOption,
    open_workspace,
    parse_columns,
    print_json,
)
from generation.exporting import output_records
from generation.imports.own_decks import enter_decks
from generation.imports.reports import sentences_of

app: Typer[..., None] = Typer(help="Import or export outputs.")
QuestionsOption = Annotated[
    Path | None, typer.Option(help="A table of the items' own questions, with right answers.")
]


@app.command(name="import")
def import_files(
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, JSON, text, decks or images: files, a folder or a zip.")
    ],
    source: SourceOption = None,
    reference: ReferenceOption = None,
    questions: QuestionsOption = None,
    corpus: Annotated[
        str, typer.Option(help="A new or existing corpus. The default is the file's or the folder's name.")
    ] = "",
    columns: ColumnOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Import your own systems' outputs."""
    from generation.uploads import import_paths  # Imported here, since pandas is slow to load.

    outputs, report = import_paths(
        open_workspace(workspace),
        paths,
        corpus,
        columns=parse_columns(columns),
        encoding=encoding,
        source=source,
        reference=reference,
        questions=questions,
    )
    if as_json:
        print_json(report | {"files": outputs.files, "reading": asdict(outputs.reading)})
    else:
        print(*outputs.reading.sentences, *sentences_of(report), sep="\n")


@app.command()
def decks(
    corpus: Annotated[str, typer.Argument(help="A corpus of whole papers.")],
    systems: Annotated[
        list[str] | None, typer.Option("--system", help="A system that writes slides. Repeatable.")
    ] = None,
    author: Annotated[bool, typer.Option("--author", help="Enter the authors' real decks too.")] = False,
    papers: Annotated[list[str] | None, typer.Option("--paper", help="Only this paper. Repeatable.")] = None,
    into: Annotated[str, typer.Option(help="The corpus for the decks. The default is CORPUS-decks.")] = "",
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Enter our systems with whole decks, which raters see as pictures."""
    from generation.uploads import seen_through  # Imported here, since pandas is slow to load.

    found = find(open_workspace(workspace).corpora.all(), corpus)
    report = seen_through(enter_decks(found, systems or (), author=author, papers=papers or (), into=into))
    if as_json:
        print_json(report)
    else:
        print(*sentences_of(report), sep="\n")


@app.command()
def export(
    system: Annotated[str, typer.Option(help="The system's name.")],
    corpus: Annotated[str, typer.Option(help="Only this corpus.")] = "",
    provenance: Annotated[bool, typer.Option("--provenance", help="Add settings and passages.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print a system's outputs as JSON Lines."""
    space = open_workspace(workspace)
    corpora = [find(space.corpora.all(), corpus)] if corpus else list(space.corpora.all())
    for record in output_records(find(space.systems.all(), system), corpora, provenance=provenance):
        print(json.dumps(record, ensure_ascii=False))
