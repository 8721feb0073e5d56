import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from django_typer.management import Typer

from analysis.exports import export_table, exported_cohort, table_names
from annotation import lifecycle
from annotation.cohorts import Cohort, find_cohort, list_cohorts
from annotation.corpora import delete_corpus
from annotation.models import Kind, Study
from annotation.personal_links import export_links
from annotation.rating.bots import prepare_bots, run_bots
from annotation.rating.checks import check_design
from annotation.rating.lifecycle import add_places, generate_missing, start_pilot
from annotation.rating.lookups import rating_studies
from annotation.rating.monitoring import progress
from annotation.rating.presets import suggest_design
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.design.files import from_toml, revised, to_toml
from d2s_eval.design.presets import NOUNS, Preset
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name, find
from d2s_eval.jobs.watching import see_through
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
from d2s_eval.stats.sequential.rule import Claim
from d2s_eval.web.addresses import absolute_url
from d2s_eval.web.downloads import Format, encode
from d2s_eval.wording import counted
from generation.imports.reports import sentences_of
from generation.management.commands.outputs import QuestionsOption

app: Typer[..., None] = Typer(help="Create, check, pilot, open and export a study.")
FormatOption = Annotated[Format, typer.Option("--format")]


def _study(workspace: str, name: str) -> Study:
    return find(rating_studies(open_workspace(workspace)), name)


@app.command()
def create(
    name: str,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(help="Outputs to import first: a file, a folder or a zip. Repeatable."),
    ] = None,
    source: SourceOption = None,
    reference: ReferenceOption = None,
    questions: QuestionsOption = None,
    corpus: Annotated[str, typer.Option(help="A corpus that is already imported.")] = "",
    config: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A design, as TOML.")
    ] = None,
    raters: Annotated[
        int | None, typer.Option(min=1, help="How many places. The default covers the whole corpus.")
    ] = None,
    rounds: Annotated[int | None, typer.Option(min=1, help="Rounds for each rater.")] = None,
    difference: Annotated[float | None, typer.Option(help="The smallest difference that matters.")] = None,
    budget: Annotated[int | None, typer.Option(help="The most places, which then open in stages.")] = None,
    claim: Annotated[
        Claim | None, typer.Option(help="Stop on verdicts for new raters too, or for these raters only.")
    ] = None,
    preset: Annotated[Preset | None, typer.Option(help="The protocol to start from.")] = None,
    d2s: Annotated[bool, typer.Option("--d2s", help="Follow the D2S paper's protocol.")] = False,
    summary: Annotated[
        bool, typer.Option("--summary", help="Rate summaries of whole papers, four systems a round.")
    ] = False,
    columns: ColumnOption = None,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Create a draft from the default questions, a preset or a design file, and check it."""
    from generation.uploads import corpus_name, import_paths  # Imported here, since pandas is slow to load.

    if not (outputs or corpus or config):
        raise Refusal("Say what to rate, with --outputs FILE, --corpus NAME or --config FILE.")
    if d2s + summary + bool(preset) > 1:
        raise Refusal("Choose one of --preset, --d2s and --summary.")
    preset = "d2s" if d2s else "summary" if summary else preset
    if preset and not (outputs or corpus):
        raise Refusal("A preset needs a corpus to be applied to: add --corpus NAME.")
    if (source or reference or questions) and not outputs:
        raise Refusal("--source, --reference and --questions go with --outputs.")
    space = open_workspace(workspace)
    is_disposable = False
    if outputs:
        corpus = corpus or check_name(name)
        is_new = not space.corpora.filter(name=corpus_name(corpus, "")).exists()
        read, report = import_paths(
            space,
            outputs,
            corpus,
            columns=parse_columns(columns),
            encoding=encoding,
            source=source,
            reference=reference,
            questions=questions,
        )
        print(*read.reading.sentences, *sentences_of(report), sep="\n")
        corpus, is_disposable = report["corpus"], is_new and not read.attachments
    with ExitStack() as on_failure:
        if is_disposable:  # A study that cannot be made leaves no corpus behind, unless it took rendering.
            on_failure.callback(delete_corpus, find(space.corpora.all(), corpus))
        suggested = suggest_design(find(space.corpora.all(), corpus), preset) if corpus else None
        design = from_toml(config.name, config.read_bytes(), suggested) if config else suggested
        assert design is not None
        changes: dict[str, Any] = {"places": raters, "rounds": rounds}
        changes |= {"difference": difference, "budget": budget, "claim": claim}
        design = revised(design, {key: value for key, value in changes.items() if value is not None})
        study = lifecycle.create_study(space, name, design)
        on_failure.callback(study.delete)
        checked = check_design(study)
        if checked.draft_plan is None:
            raise Refusal(" ".join(checked.errors))
        on_failure.pop_all()
    shown = f", {design.round_size} in each round" if design.shows_subsets else ""
    print(
        f"Created the draft {study}, with {counted(len(design.systems), 'system')}{shown}.",
        *checked.findings,
        sep="\n",
    )


@app.command()
def design(
    name: str,
    config: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="The new design.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print the design as TOML or, with --config, replace it."""
    study = _study(workspace, name)
    if config:
        lifecycle.redesign(study, from_toml(config.name, config.read_bytes()))
    else:
        print(to_toml(study.design_as(Design)), end="")


@app.command()
def check(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Say what the study can and cannot show. The command fails if it cannot be opened."""
    checked = check_design(_study(workspace, name))
    print(*checked.findings, sep="\n")
    if checked.errors:
        raise Refusal("The study cannot be opened yet.")


@app.command()
def generate(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Generate just the outputs that the study needs."""
    study = _study(workspace, name)
    while jobs := generate_missing(study):
        see_through(*jobs)
    print(f"The study has all its {NOUNS[study.design_as(Design).task][1]}.")


@app.command()
def pilot(
    name: str,
    raters: Annotated[
        int, typer.Option(help="How many bots. With 0, only the link for people is printed.")
    ] = 5,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Have bots take the study through the real pages. Their answers never mix with real ones."""
    study = _study(workspace, name)
    if raters:
        run_bots(lambda done, total: None, **prepare_bots(study, raters))
        print(f"{raters:,} simulated raters finished {study}.")
    elif study.status == Study.Status.DRAFT:
        start_pilot(study)
    print(
        f"Pilot link for people: {absolute_url(lifecycle.shared_link(study, Kind.PILOT).get_absolute_url())}"
    )


@app.command(name="open")
def open_study(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Freeze the design and admit raters, or open the study again. Of an open study, print the link."""
    study = _study(workspace, name)
    if study.status != Study.Status.OPEN:
        lifecycle.open_study(study)
    if study.design.recruitment == "personal":
        print(f"{study} is open. `d2s-eval study invite` makes its personal links.")
    else:
        print(f"Rater: {lifecycle.recruiting_url(study)}")


@app.command()
def invite(name: str, people: list[str], workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Print a personal link for each name given."""
    for link in lifecycle.make_personal_links(_study(workspace, name), people):
        print(f"{link.label}\t{absolute_url(link.get_absolute_url())}")


@app.command()
def pause(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Admit nobody new. Those at work can finish."""
    lifecycle.pause_study(_study(workspace, name))


@app.command()
def close(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Accept no more answers."""
    lifecycle.close_study(_study(workspace, name))


@app.command(name="add-places")
def add_places_to(name: str, count: int, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Add places, generating any outputs that they need."""
    study = _study(workspace, name)
    while jobs := add_places(study, count):
        see_through(*jobs)


@app.command()
def clone(name: str, new_name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Make a new draft with the same design."""
    lifecycle.clone_study(_study(workspace, name), new_name)


@app.command(name="list")
def list_studies(as_json: JsonOption = False, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the studies, with their progress."""
    rows = []
    for study in rating_studies(open_workspace(workspace)):
        plan = find_cohort(study).plan
        state = progress(plan, Kind.REAL) if plan else None
        rows.append({"name": study.name, "status": study.status, "progress": state and asdict(state)})
        if not as_json:
            print(
                study.name,
                study.status,
                f"{state.finished} of {state.places} finished" if state else "",
                *(
                    [f"stage {state.stages.stage} of {len(state.stages.stages)}"]
                    if state and state.stages
                    else []
                ),
                sep="\t",
            )
    if as_json:
        print_json(rows)


@app.command()
def export(
    name: str,
    table: Annotated[
        str, typer.Option(help=f"One of {', '.join(table_names())}. The default is the first question's.")
    ] = "",
    by: Annotated[str, typer.Option(help="A field of the items' metadata, to add as a column.")] = "",
    data: Annotated[
        Literal["real", "pilot", "simulated"] | None,
        typer.Option(help="The kind of raters. The default is real."),
    ] = None,
    design: Annotated[
        int | None, typer.Option(min=1, help="A trial's design, by number. The default is the latest.")
    ] = None,
    pilot: Annotated[
        bool,
        typer.Option(
            "--pilot", help="Export the latest trial: its people if any answered, or else its bots."
        ),
    ] = False,
    file_format: FormatOption = Format.CSV,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print a tidy table, of one kind of raters who took one design."""
    _check_destination(file_format)
    cohort = exported_cohort(_study(workspace, name), data, design, pilot=pilot)
    if cohort.kind != Kind.REAL:
        _say_which_trial(cohort)
    sys.stdout.buffer.writelines(encode(export_table(cohort, table, split_by=by), file_format))


@app.command()
def links(
    name: str, file_format: FormatOption = Format.CSV, workspace: WorkspaceOption = DEFAULT_WORKSPACE
) -> None:
    """Print the personal links of a study or a labelling project, each with the rater who took it."""
    _check_destination(file_format)
    study = find(open_workspace(workspace).studies.all(), name)
    sys.stdout.buffer.writelines(encode(export_links(study), file_format))


def _check_destination(file_format: Format) -> None:
    if file_format == Format.XLSX and sys.stdout.isatty():
        raise Refusal("Send a workbook to a file: add `> FILE.xlsx`.")


def _say_which_trial(cohort: Cohort) -> None:
    others = [each for each in list_cohorts(cohort.study)[1:] if each != cohort]
    if others or cohort.is_earlier:
        print(f"In this table: {cohort}. {cohort.warning}".strip(), file=sys.stderr)
    for other in others:
        print(f"Left out: {other}. Use --data {other.kind} --design {other.design}.", file=sys.stderr)
