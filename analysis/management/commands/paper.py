import sys
from typing import Annotated, Literal

import typer
from django_typer.management import Typer

from analysis import analyses, downloads
from analysis.models import Analysis
from analysis.publishing import preregistration
from annotation.cohorts import find_cohort
from annotation.models import Study
from annotation.rating.lookups import rating_studies
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import WorkspaceOption, open_workspace

app: Typer[..., None] = Typer(help="Pre-register a study, and write it up.")
FILES = {"methods": "methods.md", "heds": "heds.md", "tables": "tables.tex", "bundle": "bundle.zip"}


def _study(workspace: str, name: str) -> Study:
    return find(rating_studies(open_workspace(workspace)), name)


@app.command()
def preregister(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Print the pre-registration of a study that has not opened, and record its design's hash."""
    sys.stdout.buffer.write(preregistration.preregister(_study(workspace, name)).text.encode())


@app.command()
def verify(name: str, sha256: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Say whether the study's design has this hash. The command fails if it has another."""
    print(preregistration.standing_of(_study(workspace, name)).verify(sha256))


@app.command()
def write(
    name: str,
    part: Literal["methods", "heds", "tables", "bundle"],
    data: Annotated[Literal["real", "pilot", "simulated"], typer.Option(help="The kind of raters.")] = "real",
    look: Annotated[
        bool, typer.Option("--look", help="Do not wait for the last answers. This is logged.")
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print the Methods text, the Human Evaluation Datasheet, the LaTeX tables or the reproducibility bundle."""
    if part == "bundle" and sys.stdout.isatty():
        raise Refusal("Send the bundle to a file: add `> FILE.zip`.")
    study = _study(workspace, name)
    if analyses.needs_a_look(study, data) and not look:
        raise Refusal(
            "More answers are expected. Wait for them, close the study, or add --look, which is logged."
        )
    if (analysis := analyses.analyse_cohort(find_cohort(study, data))) is None:
        raise Refusal(f"{study} has no {data} answers to analyse.")
    if not analysis.is_ready:
        if analysis.job is None or not analysis.job.is_active:
            analyses.start(analysis)
        see_through(*filter(None, [analysis.job]))
    sys.stdout.buffer.write(downloads.content_of(Analysis.objects.get(pk=analysis.pk), FILES[part]))
