from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from analysis.documents import draw_figures, html_report
from analysis.terminal import print_report
from d2s_eval.management.common import (
    OPTION_NAMES,
    ColumnOption,
    EncodingOption,
    JsonOption,
    parse_columns,
    print_json,
    write_file,
)
from d2s_eval.readers.errors import advice_naming
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.report import build_report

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
    scale: Annotated[
        str, typer.Option(help="The scale's words, lowest first, or its two ends, with commas.")
    ] = "",
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="A code or word for no answer, such as 99. Repeatable."),
    ] = None,
    mixed: Annotated[bool, typer.Option(help="Fit the mixed model, which verdicts need.")] = True,
    encoding: EncodingOption = None,
) -> None:
    """Analyse any table of rater, item, system, dimension and score."""
    # Imported here, since the scientific stack is slow to load.
    from analysis.tables import analyse_table, read_file

    options = {
        "columns": parse_columns(columns),
        "systems": _split(systems),
        "scale": _split(scale),
        "missing": missing,
        "encoding": encoding,
    }
    with advice_naming(OPTION_NAMES):
        upload = read_file(file, options)
    result = analyse_table(upload, mixed=mixed)
    described = build_report(result, labels=upload.labels)
    if report:
        write_file(
            report, html_report(file.name, described, draw_figures(result, upload.labels)), source=file
        )
    if latex:
        write_file(latex, latex_tables(described), source=file)
    if as_json:
        print_json(result)
    else:
        print_report(described)


def _split(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]
