"""A report in a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from d2s_eval.stats.blocks import Block, Heading, Notice, Paragraph, Quote, Report, Table, Verdicts

VERDICT_STYLES = {
    "holds": "green",
    "these_raters": "cyan",
    "equivalent": "blue",
    "these_only": "yellow",
    "not_shown": "default",
}
FILE_WIDTH = 200


def print_report(report: Report) -> None:
    # Sentences are left for the terminal to wrap, so that they can be pasted or searched for whole.
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = FILE_WIDTH
    for section in report.sections:
        console.print(f"\n{section.title}\n", style="bold underline")
        for block in section.blocks:
            _print_block(console, block)


def _print_block(console: Console, block: Block) -> None:
    match block:
        case Heading(text):
            console.print(text, style="bold", end="\n\n")
        case Notice(text):
            console.print(text, style="bold yellow", end="\n\n")
        case Paragraph(text):
            console.print(text, end="\n\n")
        case Quote(title, text):
            console.print(Text.assemble((f"{title}\n", "bold"), text), end="\n\n")
        case Verdicts(items):
            for verdict in items:
                console.print(
                    Text.assemble((verdict.headline, VERDICT_STYLES[verdict.outcome]), "\n  ", verdict.detail)
                )
            console.print()
        case Table(caption, header, rows, text_columns):
            table = RichTable(box=box.SIMPLE_HEAD)
            for index, name in enumerate(header):
                table.add_column(
                    Text(name), justify="left" if index < text_columns else "right", overflow="fold"
                )
            for row in rows:
                table.add_row(*map(Text, row))
            console.print(caption, style="italic")
            console.print(table, soft_wrap=False)
