"""Figures, printed as Markdown."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n", tabulate(rows, headings, "github", disable_numparse=True), sep="\n", flush=True)
