from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

import d2s_eval
from analysis.documents import html_report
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
    write_file,
)
from d2s_eval.readers.errors import advice_naming

app: Typer[..., None] = Typer()


@app.command()
def analyze(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="Ratings, or annotator,item,label.")
    ],
    as_json: JsonOption = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an HTML report here.")] = None,
    latex: Annotated[Path | None, typer.Option(dir_okay=False, help="Write booktabs tables here.")] = None,
    columns: ColumnOption = None,
    systems: Annotated[str, typer.Option(help="In a wide file: the systems' columns, with commas.")] = "",
    scale: ScaleOption = "",
    missing: MissingOption = None,
    mixed: Annotated[bool, typer.Option(help="Fit the mixed model, which verdicts need.")] = True,
    encoding: EncodingOption = None,
) -> None:
    """Analyse any table of rater, item, system, dimension and score."""
    with advice_naming(OPTION_NAMES):
        result = d2s_eval.analyze(
            file,
            columns=parse_columns(columns),
            systems=systems,
            scale=scale,
            missing=missing or (),
            mixed=mixed,
            encoding=encoding,
        )
    if report:
        figures = {name: plot.render("svg").decode() for name, plot in result.figures.items()}
        write_file(report, html_report(file.name, result.report, figures), source=file)
    if latex:
        write_file(latex, result.to_latex(), source=file)
    if as_json:
        print_json(result.json)
    else:
        print_report(result.report)
