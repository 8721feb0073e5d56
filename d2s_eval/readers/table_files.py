"""The suffixes and names of tables' files. This module loads no pandas, so a web process may import it."""

from collections.abc import Sequence

WORKBOOK = ".xlsx"
SUFFIXES = (".csv", ".tsv", ".txt", WORKBOOK, ".json", ".jsonl", ".ndjson")


def name_files(names: Sequence[str]) -> str:
    """Name several files by the first, as in "a.csv and 2 other files"."""
    first, *others = names
    if len(others) > 1:
        return f"{first} and {len(others):,} other files"
    return " and ".join(names)
