"""Reading SciDuet-ACL from a clone of github.com/IBM/document2slides."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar, cast

from d2s_eval.readers.documents import AuthorSlide, ExpertSlide, Figure, Paper, PublishedSlide, Talk
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.sciduet_sections import Heading, split_sections
from d2s_eval.readers.tables import read_table

T = TypeVar("T")

SPLITS = ("train", "val", "test")
AUTHORS_MODEL = "BARTKeyword"
AUTHORS_SYSTEM = "bartkeyword-authors"
AUTHORS_CREDIT = "Sun, Hou, Wang, Zhang and Wang (2021), github.com/IBM/document2slides"
WRITTEN_FILE = re.compile(rf"(.+)_(S\d+|{AUTHORS_MODEL})\.csv")
MAC_ROMAN_FILE = "1329_S2.csv"
# This writer pasted from PDFs. The breaks in mid-sentence would tell a blind rater which slide is a person's.
WRITER_WITH_WRAPPED_LINES = "S2"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
KINDS: dict[type, str] = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


def read_sciduet(root: Path) -> list[Talk]:
    """Read every paper with its deck. `root` is the clone, or its SciDuet-ACL folder."""
    corpus = root / "SciDuet-ACL" if (root / "SciDuet-ACL").is_dir() else root
    if not (corpus / "paper_jsons").is_dir():
        cause = "is not a clone of IBM/document2slides: it has no folder SciDuet-ACL/paper_jsons"
        raise InputError(root, cause)
    decks = _read_decks(corpus / "slides_w_images.json")
    for path in sorted((corpus / "paper_jsons").glob("[!.]*.json")):
        if path.stem not in decks:
            raise InputError(path, "has no deck in slides_w_images.json")
    splits = _read_splits(corpus / "train-test-split", decks)
    written = _read_written(corpus.resolve().parent / "non-Author-Human-Generated-Slides", decks)

    talks = []
    for key, deck in decks.items():
        paper = _read_paper(corpus / "paper_jsons" / f"{key}.json")
        for slide in deck:
            if unknown := set(slide.figures) - {figure.name for figure in paper.figures}:
                cause = f"paper {key}, slide {slide.key} shows {min(unknown)!r}, which the paper lacks"
                raise InputError(corpus / "slides_w_images.json", cause)
        published = tuple(
            PublishedSlide(slide, AUTHORS_SYSTEM, AUTHORS_CREDIT, text)
            for slide, text in written[key].pop(AUTHORS_MODEL, {}).items()
        )
        experts = tuple(
            ExpertSlide(slide, writer, text)
            for writer, texts in written[key].items()
            for slide, text in texts.items()
        )
        talks.append(Talk(paper, splits.get(key, ""), deck, experts, published))
    return talks


class _Fields:
    """A JSON object whose fields are checked as they are taken."""

    def __init__(self, path: Path, place: str, value: object) -> None:
        self.path, self.place = path, place
        self.values: dict[str, Any] = self._checked(value, dict, place)

    def one(self, key: str, kind: type[T]) -> T:
        if key not in self.values:
            raise InputError(self.path, f"{self.place} has no {key!r}")
        return self._checked(self.values[key], kind, f"{key!r} of {self.place}")

    def many(self, key: str, kind: type[T]) -> list[T]:
        return [self._checked(value, kind, f"each {key!r} of {self.place}") for value in self.one(key, list)]

    def objects(self, key: str) -> list["_Fields"]:
        return [
            _Fields(self.path, f"{key}[{index}]", value) for index, value in enumerate(self.one(key, list))
        ]

    def _checked(self, value: object, kind: type[T], place: str) -> T:
        if type(value) is not kind:
            raise InputError(self.path, f"{place} must be {KINDS[kind]}")
        return cast(T, UNSTORABLE.sub("", value).strip() if isinstance(value, str) else value)


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(path, f"cannot be opened ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError(path, "is not UTF-8 text") from error


def _read_json(path: Path) -> _Fields:
    text = _read_text(path)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"is not valid JSON ({error})") from error
    return _Fields(path, "the file", value)


def _read_paper(path: Path) -> Paper:
    paper = _read_json(path)
    sentences = [sentence.one("string", str) for sentence in paper.objects("text")]
    headings: list[Heading] = []
    for header in paper.objects("headers"):
        start = header.one("start", int)
        if not (headings[-1].start if headings else 0) <= start < len(sentences):
            raise InputError(
                path, f"{header.place} starts at sentence {start}: out of order or past the text"
            )
        level = header.one("level", int) if "level" in header.values else 0
        headings.append(Heading(header.one("n", str).rstrip("."), header.one("section", str), start, level))
    return Paper(
        key=path.stem,
        title=paper.one("title", str),
        abstract=paper.one("abstract", str),
        sections=split_sections(sentences, headings),
        figures=tuple(
            Figure(_figure_name(figure.one("filename", str)), figure.one("caption", str))
            for figure in paper.objects("figures")
        ),
    )


def _figure_name(filename: str) -> str:
    """Name a figure by its file, since papers and slides give different relative paths to it."""
    return PurePosixPath(filename).stem


def _read_decks(path: Path) -> dict[str, tuple[AuthorSlide, ...]]:
    decks = {}
    for paper, deck in _read_json(path).values.items():
        if not re.fullmatch(r"\w[\w.-]{0,199}", paper):
            raise InputError(path, f"{paper!r} is not a paper's id: use letters, digits, '.', '_' and '-'")
        slides = _Fields(path, f"paper {paper}", deck).one("slides", dict)
        decks[paper] = tuple(
            _slide(key, _Fields(path, f"paper {paper}, slide {key}", slide)) for key, slide in slides.items()
        )
    if not decks:
        raise InputError(path, "has no decks")
    return decks


def _slide(key: str, slide: _Fields) -> AuthorSlide:
    pages = slide.many("page_nums", int)
    if not pages or min(pages) < 0:
        raise InputError(slide.path, f"{slide.place} needs 'page_nums' that count from 0")
    return AuthorSlide(
        key=UNSTORABLE.sub("", key),
        title=slide.one("title", str),
        lines=tuple(line for line in slide.many("text", str) if line),
        pages=tuple(page + 1 for page in pages),
        figures=tuple(map(_figure_name, slide.many("images", str))),
    )


def _read_splits(folder: Path, papers: Collection[str]) -> dict[str, str]:
    splits: dict[str, str] = {}
    for split in SPLITS:
        path = folder / f"{split}.txt"
        for number, line in enumerate(_read_text(path).splitlines(), 1):
            if not (paper := line.strip()):
                continue
            if paper not in papers:
                raise InputError(path, f"there is no paper {paper!r}", row=number)
            if splits.setdefault(paper, split) != split:
                raise InputError(path, f"paper {paper} is also in {splits[paper]}.txt", row=number)
    return splits


def _read_written(
    folder: Path, decks: dict[str, tuple[AuthorSlide, ...]]
) -> dict[str, dict[str, dict[str, str]]]:
    """Read the texts that the experts and the authors' model wrote, by paper, writer and slide."""
    written: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for path in sorted(folder.glob("[!.]*.csv")):
        if match := WRITTEN_FILE.fullmatch(path.name):
            paper, writer = match.groups()
            if paper not in decks:
                raise InputError(path.name, f"there is no paper {paper!r}")
            written[paper][writer] = _read_texts(path, writer, decks[paper])
    return written


def _read_texts(path: Path, writer: str, deck: tuple[AuthorSlide, ...]) -> dict[str, str]:
    expected = ("slide title", "content")
    try:
        table = read_table(path, expected=expected, encoding="utf-8" if path.name == MAC_ROMAN_FILE else None)
    except InputError:
        if path.name != MAC_ROMAN_FILE:
            raise
        table = read_table(path, expected=expected, encoding="mac_roman")
    content = table.column("content")
    if content is None:
        raise InputError(table.name, "has no column 'content'")

    unwritten = {slide.key for slide in deck}
    texts = {}
    for number, key, text in zip(table.rows.index, table.rows.iloc[:, 0], table.rows[content], strict=True):
        if (key := key.strip()) not in unwritten:
            cause = f"the first column must give each slide of the deck at most once, but has {key!r}"
            raise InputError(table.name, cause, row=number)
        unwritten.remove(key)
        if writer == WRITER_WITH_WRAPPED_LINES:
            text = " ".join(text.split())
        if text.strip():
            texts[key] = text.strip()
    return texts
