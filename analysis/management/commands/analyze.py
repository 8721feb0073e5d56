from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

import d2s_eval
from analysis.documents import html_report
from analysis.terminal import print_report
from d2s_eval.errors import Refusal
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
from d2s_eval.stats.differences import parse_difference

app: Typer[..., None] = Typer()


@app.command()
def analyze(
    files: Annotated[
        list[Path], typer.Argument(exists=True, help="Tables of judgements, or a folder of them.")
    ],
    as_json: JsonOption = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an HTML report here.")] = None,
    latex: Annotated[Path | None, typer.Option(dir_okay=False, help="Write booktabs tables here.")] = None,
    columns: ColumnOption = None,
    systems: Annotated[str, typer.Option(help="In a wide file: the systems' columns, with commas.")] = "",
    scale: ScaleOption = "",
    missing: MissingOption = None,
    by: Annotated[
        str, typer.Option(metavar="COLUMN", help="Also give standings for each value of this column.")
    ] = "",
    difference: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[QUESTION=]NUMBER",
            help="The smallest difference that matters, for the verdict “equivalent”. Repeatable.",
        ),
    ] = None,
    stopping: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="A staged study's rule as JSON, if the table lacks it."
        ),
    ] = None,
    judges: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            metavar="FILE",
            help="Judges' or metrics' answers, to hold against the raters'. Repeatable.",
        ),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Print and typeset every pair, even of more than eight systems.")
    ] = False,
    mixed: Annotated[bool, typer.Option(help="Fit the mixed model, which “holds” needs.")] = True,
    encoding: EncodingOption = None,
) -> None:
    """Analyse scores, choices, ranks, error spans or labels that were collected anywhere."""
    try:
        smallest = parse_difference(difference or ())
    except ValueError as error:
        raise Refusal(str(error)) from None
    with advice_naming(OPTION_NAMES):
        result = d2s_eval.analyze(
            files,
            columns=parse_columns(columns),
            systems=systems,
            scale=scale,
            missing=missing or (),
            by=by,
            difference=smallest,
            stopping=stopping,
            judges=judges or (),
            mixed=mixed,
            encoding=encoding,
        )
    for path in filter(None, (report, latex)):
        if path.exists() and any(map(path.samefile, result.sources)):
            raise Refusal(f"{path} is the input, so it is not overwritten. Choose another name.")
    if report:
        figures = {name: plot.render("svg").decode() for name, plot in result.figures.items()}
        write_file(report, html_report(result.title, result.report, figures))
    if latex:
        write_file(latex, result.to_latex(details=details))
    if as_json:
        print_json(result.json)
    else:
        print_report(result.report if details else result.report.abridged())
        if not details and result.report.abridged() != result.report:
            print("For every pair's verdict and each question's details, add --details, or write a --report.")
