"""Reading a paper that is a text file."""

from pathlib import Path

from readers.errors import advice_naming
from readers.papers.drafts import MAX_TEXT_BYTES
from readers.pdfs import read_bytes


def read_text(path: Path) -> str:
    from readers.tables.encodings import find_encoding, text_lines  # Its package loads pandas.

    content = read_bytes(path, MAX_TEXT_BYTES)
    with advice_naming({}):
        return "".join(text_lines(content, find_encoding(path.name, content, None)))
