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

app: Typer[..., None] = Typer(help="Import or export outputs.")


@app.command(name="import")
def import_files(
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, JSON or line-aligned text: files, a folder or a zip.")
    ],
    source: SourceOption = None,
    reference: ReferenceOption = None,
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

    outputs, imported = import_paths(
        open_workspace(workspace),
        paths,
        corpus,
        columns=parse_columns(columns),
        encoding=encoding,
        source=source,
        reference=reference,
    )
    if not as_json:
        print(*outputs.reading.sentences, imported, sep="\n")
        return
    changes = imported.changes
    print_json(
        {
            "corpus": imported.corpus.name,
            "items": imported.items,
            "systems": sorted(outputs.systems),
            "outputs": sum(len(item.outputs) for item in outputs.items),
            "changes": {"replaced": changes.replaced, "added": changes.added} if changes else None,
            "files": outputs.files,
            "reading": asdict(outputs.reading),
        }
    )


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
