import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import Typer

from analysis.judges import endpoints, exports, runs, uploads
from analysis.judges.printing import print_comparison
from annotation.cohorts import Cohort, find_cohort
from annotation.rating.lookups import rating_studies
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.engine.systems import chat_variables
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import (
    OPTION_NAMES,
    ColumnOption,
    EncodingOption,
    JsonOption,
    MissingOption,
    WorkspaceOption,
    open_workspace,
    parse_columns,
)
from d2s_eval.readers.errors import advice_naming
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.web.downloads import Format, encode

app: Typer[..., None] = Typer(
    help="Have models judge a study, and ask whether they could have replaced its raters."
)

Data = Annotated[Literal["real", "pilot", "simulated"], typer.Option(help="The kind of raters.")]


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What to call the judge.")],
    model: Annotated[str, typer.Option(help="The model's name at the endpoint.")],
    endpoint: Annotated[str, typer.Option(help="A name for it: local means D2S_CHAT_LOCAL_URL.")],
    vision: Annotated[bool, typer.Option("--vision", help="The model takes pictures.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Let the workspace's researchers send studies, unpublished work included, to an OpenAI-compatible endpoint."""
    judge = endpoints.add_judge(open_workspace(workspace), name, endpoint, model, has_vision=vision)
    prefix = chat_variables(judge.endpoint)
    print(f"Researchers in {workspace} can now send {judge} their studies' outputs, sources and references.")
    print(f"Where the worker runs, set {prefix}_URL and, if the endpoint wants one, {prefix}_KEY.")


@app.command()
def remove(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Send a judge nothing more. Its answers stay."""
    endpoints.remove_judge(open_workspace(workspace), name)
    print(f"{name} will be sent nothing more. Its answers are kept.")


@app.command(name="list")
def list_judges(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the judges that have been added."""
    for judge in open_workspace(workspace).judges.filter(is_offered=True):
        print(
            f"{judge.name:<30}{judge.model} at {judge.endpoint}{', with vision' if judge.has_vision else ''}"
        )


@app.command()
def run(
    study: str,
    judge: str,
    yes: Annotated[
        bool, typer.Option("--yes", help="Send the requests. Without it, they are only counted.")
    ] = False,
    data: Data = "real",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Have a judge take a study's rounds. A run that was stopped carries on."""
    cohort = _cohort(workspace, study, data)
    found = runs.find_run(cohort, judge)
    print(found.cost if found.requests else f"{judge} has taken every round of {study}.", flush=True)
    if yes and (job := runs.start_run(cohort, judge, found.requests)):
        see_through(job)
        print(job.message)
    elif found.requests:
        print("Nothing was sent. Add --yes to start.")


@app.command(name="import")
def import_scores(
    study: str,
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="judge,item,system,dimension,score")
    ],
    columns: ColumnOption = None,
    missing: MissingOption = None,
    encoding: EncodingOption = None,
    data: Data = "real",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Add scores that judges or metrics gave elsewhere."""
    with file.open("rb") as stream, advice_naming({name: OPTION_NAMES[name] for name in uploads.OPTIONS}):
        table = uploads.upload_scores(
            _cohort(workspace, study, data),
            file.name,
            stream.read(MAX_BYTES + 1),
            columns=parse_columns(columns),
            missing=missing or (),
            encoding=encoding,
        )
    print(*table.notes, f"{study} now has the answers of {', '.join(table.judges)}.", sep="\n")


@app.command()
def remove_table(study: str, file: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Remove the imported scores that came from a file of this name."""
    tables = _cohort(workspace, study, "real").study.score_tables.defer("columns")
    if not (named := tables.filter(name=file)):
        raise Refusal(
            f"{study} has no table {file}. Its tables are: {', '.join(map(str, tables)) or 'none'}."
        )
    for table in named:
        uploads.remove_scores(table)
    print(f"The scores of {file} are removed.")


@app.command()
def report(
    study: str,
    data: Data = "real",
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Say whether each judge and metric could have replaced the study's raters."""
    print_comparison(_cohort(workspace, study, data), as_json=as_json)


@app.command()
def export(
    study: str,
    table: Annotated[
        str, typer.Option(help="A table of answers, or replies. The default is the first.")
    ] = "",
    file_format: Annotated[Literal["csv", "jsonl"], typer.Option("--format")] = "csv",
    data: Data = "real",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print the judges' answers, or their prompts and raw replies."""
    found = exports.export_judges(_cohort(workspace, study, data), table)
    sys.stdout.buffer.writelines(encode(found, Format(file_format)))


def _cohort(workspace: str, study: str, kind: str) -> Cohort:
    return find_cohort(find(rating_studies(open_workspace(workspace)), study), kind)
