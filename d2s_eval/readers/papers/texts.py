"""Reading a paper that is a text file."""

from pathlib import Path

from d2s_eval.readers.errors import advice_naming
from d2s_eval.readers.papers.drafts import MAX_TEXT_BYTES
from d2s_eval.readers.pdfs import read_bytes


def read_text(path: Path) -> str:
    from d2s_eval.readers.tables.encodings import find_encoding, text_lines  # Imported here: it loads pandas.

    content = read_bytes(path, MAX_TEXT_BYTES)
    with advice_naming({}):
        return "".join(text_lines(content, find_encoding(path.name, content, None)))
