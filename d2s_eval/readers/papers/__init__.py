"""Reading one paper from a PDF, Grobid's TEI, Science Parse's JSON or Markdown."""

from pathlib import Path

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.assembly import ReadPaper, assemble
from d2s_eval.readers.papers.markdown import read_markdown
from d2s_eval.readers.papers.pdf import read_pdf
from d2s_eval.readers.papers.science_parse import read_science_parse
from d2s_eval.readers.papers.tei import read_tei

__all__ = ["SUFFIXES", "ReadPaper", "read_paper"]

READERS = {
    ".pdf": read_pdf,
    ".xml": read_tei,
    ".json": read_science_parse,
    ".md": read_markdown,
    ".markdown": read_markdown,
}
SUFFIXES = tuple(READERS)


def read_paper(path: Path) -> ReadPaper:
    """Read a paper in the format that its suffix gives, or raise `InputError`. Its key is the file's stem."""
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(path.name, f"is not a supported kind of paper; use one of {', '.join(SUFFIXES)}")
    return assemble(path, reader(path))
