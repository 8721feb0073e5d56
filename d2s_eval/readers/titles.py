"""A file of slides' titles: one a line, as an editor or an outliner saves them, or a spreadsheet's column."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from d2s_eval.readers import table_files
from d2s_eval.readers.errors import InputError, advice_naming
from d2s_eval.readers.papers.texts import read_text

# A list's mark or number, or Markdown's. "3 ways to fail" keeps its 3.
MARKER = re.compile(r"^(?:(?:#{1,6}|[-*+•◦▪‣–—]|\(?\d{1,3}[.)]|\d(?:\.\d)+\.|(?i:slide) \d{1,3}[:.])\s+|•)+")
BOLD = re.compile(r"\*\*(.+?)\*\*")
COLUMNS = ("title", "titles", "slide title", "slide titles")
OTHER_FORMATS = (".rtf", ".doc", ".docx", ".odt", ".pages", ".pdf", ".pptx", ".xls", ".json")
SPREADSHEETS = set(table_files.SUFFIXES) - {".txt", *OTHER_FORMATS}


def read_titles(path: Path, tell: Callable[[str], object] = lambda sentence: None) -> list[str]:
    """Read the titles. For a spreadsheet, `tell` is given the sentences that say which columns were used."""
    suffix = path.suffix.lower()
    if suffix in OTHER_FORMATS:
        raise InputError(path.name, "is not plain text; save it as .txt, with one title on each line")
    lines = _column(path, tell) if suffix in SPREADSHEETS else read_text(path).splitlines()
    if any("\0" in line for line in lines):
        raise InputError(path.name, "is not plain text; save it as UTF-8, with one title on each line")
    if titles := titles_in(lines):
        return titles
    raise InputError(path.name, "has no titles; put one on each line")


def titles_in(lines: Iterable[str]) -> list[str]:
    bare = (MARKER.sub("", BOLD.sub(r"\1", " ".join(line.split()))) for line in lines)
    return [title for title in bare if any(map(str.isalnum, title))]


def _column(path: Path, tell: Callable[[str], object]) -> list[str]:
    # Imported here, since pandas is slow to load.
    from d2s_eval.readers.tables import read_table
    from d2s_eval.readers.tables.reading import describe_reading

    with advice_naming({}):
        table = read_table(path, expected=COLUMNS)
    if column := table.column(*COLUMNS):
        for sentence in describe_reading(table, [(column, "title")]).sentences:
            tell(sentence)
        return list(table.rows[column])
    if len(table.rows.columns) > 1:
        raise InputError(path.name, "has several columns; put “title” above the one with the titles")
    return [*table.rows.columns, *table.rows.iloc[:, 0]]  # What looked like a header is the first title.
