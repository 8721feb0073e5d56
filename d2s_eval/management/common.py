"""What the commands have in common."""

import json
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import TyperCommand

from d2s_eval.accounts.models import DEFAULT_WORKSPACE, Workspace
from d2s_eval.errors import Refusal
from d2s_eval.storage.database import migrate

# Django's own options would fill half of every help page.
TyperCommand.suppressed_base_arguments = {
    "force_color",
    "no_color",
    "pythonpath",
    "settings",
    "show_locals",
    "skip_checks",
    "traceback",
    "verbosity",
    "version",
}

# What a reader's advice calls its parameters, in a command.
OPTION_NAMES = {
    "columns": "--column",
    "systems": "--systems",
    "scale": "--scale",
    "missing": "--missing",
    "encoding": "--encoding",
}

WorkspaceOption = Annotated[str, typer.Option("--workspace", help="The workspace to work in.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
EncodingOption = Annotated[str | None, typer.Option(help="The file's encoding, if it is refused or misread.")]
MissingOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="A code or word for no answer, such as 99. Repeatable."),
]
ScaleOption = Annotated[
    str, typer.Option(help="The scale's words, lowest first, or its two ends, with commas.")
]
SourceOption = Annotated[Path | None, typer.Option(help="A file of the items' sources or prompts.")]
ReferenceOption = Annotated[Path | None, typer.Option(help="A file of the items' references.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=COLUMN", help="Which column holds what. Repeatable."),
]


def open_workspace(name: str = DEFAULT_WORKSPACE) -> Workspace:
    migrate()
    if name == DEFAULT_WORKSPACE:
        return Workspace.objects.get_or_create(name=name)[0]
    if workspace := Workspace.objects.filter(name=name).first():
        return workspace
    raise Refusal(f"There is no workspace named {name}. `d2s-eval researcher invite` can create one.")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def parse_columns(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise Refusal(f"Name a column as ROLE=COLUMN, such as item=doc_id, not as “{bad[0]}”.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def write_file(path: Path, text: str, *, source: Path | None = None) -> None:
    if source and path.exists() and path.samefile(source):
        raise Refusal(f"{path} is the input, so it is not overwritten. Choose another name.")
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None
