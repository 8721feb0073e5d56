import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import Typer

from analysis.filtering import versions
from analysis.filtering.in_use import filter_name
from analysis.filtering.models import FilterVersion, LabelSet
from analysis.terminal import print_report
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.corpus.models import Split
from d2s_eval.errors import Refusal
from d2s_eval.filter.report import filter_report
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import (
    OPTION_NAMES,
    EncodingOption,
    JsonOption,
    WorkspaceOption,
    open_workspace,
    print_json,
    write_file,
)
from d2s_eval.readers.errors import advice_naming
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.web.downloads import Format, encode
from d2s_eval.wording import counted
from generation.training_sets import export_training_set

app: Typer[..., None] = Typer(help="Train and apply the derivability filter.")


def _read(file: Path, encoding: str | None, credit: str = "") -> LabelSet:
    # Imported here, since pandas is slow to load.
    from analysis.filtering.labels import read_label_set

    with file.open("rb") as opened, advice_naming(OPTION_NAMES):
        label_set, reading = read_label_set(file.name, opened.read(MAX_BYTES + 1), credit, encoding)
    print(*reading.sentences, sep="\n", file=sys.stderr)  # Standard output may be JSON.
    return label_set


@app.command()
def train(
    labels: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Learn from this file alone.")
    ] = None,
    features: Literal["default", "paper"] = "default",
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Train a new version on the workspace's labels. It is put to use if it is no worse than the current one."""
    from analysis.filtering.labels import labels_of

    space = open_workspace(workspace)
    chosen = labels_of(space, [_read(labels, encoding)]) if labels else None
    started = versions.start_training(space, chosen, feature_set=features, seed=seed)
    assert started.job
    see_through(started.job)
    version = FilterVersion.objects.get(pk=started.pk)
    assert version.evaluation
    if as_json:
        details = {"version": version.number, "is_current": version.is_current, "sources": version.sources}
        print_json(details | {"comparison": version.comparison} | version.evaluation)
    else:
        print_report(filter_report(version.evaluation))
        print(f"Stored as {version}: {'; '.join(version.sources)}.", version.comparison, sep="\n")


@app.command(name="import")
def import_file(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A table of paper, line and label.")
    ],
    credit: Annotated[str, typer.Option(help="Who made the labels.")] = "",
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Add labels to those that every later training uses."""
    from analysis.filtering.labels import import_labels

    imported = import_labels(open_workspace(workspace), _read(file, encoding, credit))
    by = f", by {imported.credit}" if imported.credit else ""
    print(f"{imported} has {counted(imported.size, 'labelled line')}{by}.")


@app.command()
def promote(
    version: Annotated[int, typer.Argument(min=0, max=2**31, help="Its number; 0 is the shipped filter.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Put a version to use, or go back to an earlier one."""
    space = open_workspace(workspace)
    chosen = space.filter_versions.filter(number=version).first()
    if version and not chosen:
        raise Refusal(f"There is no version {version}. The newest is {space.filter_versions.count()}.")
    see_through(*versions.promote(space, chosen))
    print(f"Now in use: {filter_name(chosen)}.")


@app.command()
def apply(
    corpus: Annotated[str, typer.Option(help="The default is every corpus that has a train split.")] = "",
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the kept lines here, as JSON Lines.")
    ] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Score the train split with the current filter. Val and test are never filtered."""
    corpora = open_workspace(workspace).corpora.all()
    chosen = [find(corpora, corpus)] if corpus else list(corpora.filter(papers__split=Split.TRAIN).distinct())
    if not chosen:
        raise Refusal("No paper is in a train split. Import SciDuet with `d2s-eval corpus import`.")
    see_through(*map(versions.start_applying, chosen))
    sets = [each.training_sets.latest("pk") for each in chosen]
    if out:
        write_file(
            out,
            b"".join(
                part for each in sets for part in encode(export_training_set(each), Format.JSONL)
            ).decode(),
        )
    if as_json:
        print_json(
            [
                {"corpus": each.corpus.name, "filter": each.filter, "lines": each.lines, "kept": each.kept}
                for each in sets
            ]
        )
    else:
        print(*sets, sep="\n")
