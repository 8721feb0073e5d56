import json
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.identifiers.names import find
from d2s_eval.management.common import (
    ColumnOption,
    EncodingOption,
    WorkspaceOption,
    open_workspace,
    parse_columns,
)
from generation.exporting import output_records

app: Typer[..., None] = Typer(help="Import or export outputs.")


@app.command(name="import")
def import_file(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, XLSX or JSON Lines.")],
    corpus: Annotated[
        str, typer.Option(help="A new or existing corpus. The default is the file's name.")
    ] = "",
    columns: ColumnOption = None,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Import your own systems' outputs."""
    from generation.uploads import import_file  # Imported here, since pandas is slow to load.

    import_file(open_workspace(workspace), file, corpus, parse_columns(columns), encoding)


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
