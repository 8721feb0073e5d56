"""What the names of papers' and decks' files say: which belong together, and which is which."""

import re
import unicodedata
from enum import StrEnum
from itertools import islice
from pathlib import Path, PurePath

from d2s_eval.readers.errors import InputError

SUFFIXES = (
    ".pdf",
    ".xml",
    ".json",
    ".md",
    ".markdown",
    ".pptx",
)  # Of two files for one place, the first wins.
MARKS = re.compile(
    r"(?<=.)(?:[ ._-]+(?:slides?|deck|talk|presentation|paper)|\.(?:tei|grobid|scienceparse|pdf))+$",
    re.IGNORECASE,
)
ABOUT_A_FOLDER = re.compile(r"readme|licen[cs]e|changelog|contributing", re.IGNORECASE)
HIDDEN = re.compile(r"(?:^|/)(?:\.|~\$)")  # "~$" starts the name of a lock file of Office.
SIGNS_OF_A_PAPER = {".json": b'"sections"', ".xml": b"<TEI"}
MAX_FILES = 5_000


class Kind(StrEnum):
    PAPER = "paper"
    DECK = "deck"


def key_of(name: str) -> str:
    """Return the key that a paper and its deck share: "tupa" for tupa.pdf, tupa.tei.xml and tupa-slides.pptx."""
    stem = MARKS.sub("", unicodedata.normalize("NFC", PurePath(name).stem))
    return re.sub(r"[^\w.-]+", "-", stem)[:150].strip(".-") or "paper"


def kind_of(name: str) -> Kind | None:
    """Tell a paper from a deck by its name, or return None for a PDF that must be opened to tell."""
    name = name.lower()
    if name.endswith((".pptx", ".slides.pdf")):
        return Kind.DECK
    return None if name.endswith(".pdf") and not name.endswith(".paper.pdf") else Kind.PAPER


def check_suffix(name: str) -> None:
    if PurePath(name).suffix.lower() not in SUFFIXES:
        cause = "is not a paper (PDF, TEI, Science Parse JSON, Markdown) or a deck (PDF, PPTX)"
        raise InputError(name, cause)


def find_documents(path: Path) -> list[Path]:
    """List the file itself, or the papers and decks in a folder and the folders within it."""
    if not path.exists():
        raise InputError(path, "does not exist")
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if not HIDDEN.search(file.relative_to(path).as_posix()))
    found = list(islice(filter(_may_be_document, visible), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InputError(path, f"has more than the limit of {MAX_FILES:,} papers and decks")
    if not found:
        raise InputError(
            path, f"is not a clone of IBM/document2slides, and has no {', '.join(SUFFIXES)} files"
        )
    return sorted(found)


def _may_be_document(file: Path) -> bool:
    """Tell whether a file may be a paper or a deck, since folders hold JSON and XML of many other kinds."""
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES or ABOUT_A_FOLDER.fullmatch(file.stem) or not file.is_file():
        return False
    if suffix not in SIGNS_OF_A_PAPER:
        return True
    try:
        with file.open("rb") as opened:
            # Dropping NULs finds the sign in UTF-16 too.
            return SIGNS_OF_A_PAPER[suffix] in opened.read(1_000_000).replace(b"\0", b"")
    except OSError:
        return True  # Importing it will say what is wrong.
