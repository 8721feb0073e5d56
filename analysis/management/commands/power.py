import sys
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

import d2s_eval
from analysis.power import (
    DEFAULTS,
    DIFFERENCE_HELP,
    PANEL_HELP,
    PAPERS_HELP,
    QUESTIONS,
    REPEATED_HELP,
    STAGES_HELP,
    plan_study,
)
from analysis.terminal import print_report
from d2s_eval.management.common import (
    OPTION_NAMES,
    ColumnOption,
    EncodingOption,
    JsonOption,
    MissingOption,
    ScaleOption,
    parse_columns,
    print_json,
)
from d2s_eval.readers.errors import advice_naming

app: Typer[..., None] = Typer()


@app.command()
def power(
    difference: Annotated[float | None, typer.Option(help=DIFFERENCE_HELP)] = None,
    question: Annotated[
        str, typer.Option(help=f"One of {', '.join(QUESTIONS)}. The default is the pilot's, or else a scale.")
    ] = "",
    power: Annotated[float, typer.Option(help="The chance of detecting it.")] = DEFAULTS["power"],
    systems: int = DEFAULTS["systems"],
    systems_per_round: Annotated[int | None, typer.Option(help="The default is all.")] = None,
    rounds: Annotated[int, typer.Option(help="For each rater.")] = DEFAULTS["items_per_rater"],
    papers_per_rater: Annotated[int, typer.Option(help=PAPERS_HELP)] = DEFAULTS["papers_per_rater"],
    ratings_per_item: int = DEFAULTS["ratings_per_item"],
    minutes: Annotated[float, typer.Option(help="For each round.")] = DEFAULTS["minutes_per_round"],
    max_papers: Annotated[int | None, typer.Option(help="The papers that you have.")] = None,
    max_items: Annotated[int | None, typer.Option(help="The items that you have.")] = None,
    panel: Annotated[int | None, typer.Option(help=PANEL_HELP)] = None,
    stages: Annotated[int, typer.Option(help=STAGES_HELP)] = DEFAULTS["stages"],
    repeated_share: Annotated[float, typer.Option(help=REPEATED_HELP)] = DEFAULTS["repeated_share"],
    pilot: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A pilot's ratings, read as by `analyze`."),
    ] = None,
    dimension: Annotated[str, typer.Option(help="Of the pilot. The default is its first.")] = "",
    columns: ColumnOption = None,
    scale: ScaleOption = "",
    missing: MissingOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Plan how many raters, items and hours it takes to show a difference, at once and in stages."""
    options = {
        "difference": difference,
        "question": question,
        "power": power,
        "systems": systems,
        "systems_per_round": systems_per_round,
        "items_per_rater": rounds,
        "papers_per_rater": papers_per_rater,
        "ratings_per_item": ratings_per_item,
        "minutes_per_round": minutes,
        "max_papers": max_papers,
        "max_items": max_items,
        "panel": panel,
        "stages": stages,
        "repeated_share": repeated_share,
    }
    result = None
    if pilot:
        # This command's --systems is a count, so no advice may name it.
        with advice_naming({name: option for name, option in OPTION_NAMES.items() if name != "systems"}):
            analysed = d2s_eval.analyze(
                pilot, columns=parse_columns(columns), scale=scale, missing=missing or (), encoding=encoding
            )
        print(*analysed.reading.sentences, sep="\n", file=sys.stderr)
        result = analysed.json
    planned = plan_study(options, result, dimension)
    if as_json:
        print_json(planned.json)
    else:
        print_report(planned.report)
