"""A file of slides' titles, one a line, as it comes from an editor, an outliner or a spreadsheet's column."""

import re
from pathlib import Path

from readers.errors import InputError
from readers.papers.texts import read_text

# A list's mark or number, or Markdown's. "3 ways to fail" keeps its 3.
MARKER = re.compile(r"^(?:(?:#{1,6}|[-*+•◦▪‣–—]|\(?\d{1,3}[.)]|(?i:slide) \d{1,3}[:.])\s+|•)+")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
COLUMN_NAME = re.compile(r"(slide[ _]?)?titles?:?", re.I)
OTHER_FORMATS = (".rtf", ".doc", ".docx", ".odt", ".pages", ".pdf", ".pptx", ".xls", ".xlsx", ".json")


def read_titles(path: Path) -> list[str]:
    if path.suffix.lower() in OTHER_FORMATS:
        raise InputError(path.name, "is not plain text; save it as .txt, with one title on each line")
    text = read_text(path)
    if "\0" in text:
        raise InputError(path.name, "is not plain text; save it as UTF-8, with one title on each line")
    if titles := parse_titles(text):
        return titles
    raise InputError(path.name, "has no titles; put one on each line")


def parse_titles(text: str) -> list[str]:
    titles = [title for line in text.splitlines() if any(map(str.isalnum, title := _title(line)))]
    return titles[1:] if len(titles) > 1 and COLUMN_NAME.fullmatch(titles[0]) else titles


def _title(line: str) -> str:
    line = " ".join(line.split()).strip(",; ")  # A spreadsheet's empty cells.
    if quoted := QUOTED.fullmatch(line):
        line = quoted[1].replace('""', '"').strip()
    return MARKER.sub("", line)
