"""Papers, decks and outputs as plain values, whatever file they came from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, Self

from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.


@dataclass(frozen=True)
class Section:
    """A heading and the sentences directly under it. Its subsections follow it in the paper."""

    number: str  # Such as "2.1"; empty where the heading has none.
    heading: str  # Empty for text that stands under no heading.
    sentences: tuple[str, ...]
    level: int = 0  # 1 at the top of the tree; 0 where the source does not say.

    @property
    def depth(self) -> int:
        """Return the section's depth, from its number if it has one, since a correction may have changed that."""
        return len([part for part in self.number.split(".") if part]) or self.level


@dataclass(frozen=True)
class Figure:
    """A figure or a table."""

    name: str
    caption: str


@dataclass(frozen=True)
class Paper:
    key: str
    title: str
    abstract: str
    sections: tuple[Section, ...]
    figures: tuple[Figure, ...] = ()

    @classmethod
    def from_dict(cls, paper: dict[str, Any]) -> Self:
        """Undo `dataclasses.asdict`, after a trip through JSON."""
        return cls(
            key=paper["key"],
            title=paper["title"],
            abstract=paper["abstract"],
            sections=tuple(
                Section(each["number"], each["heading"], tuple(each["sentences"]), each.get("level", 0))
                for each in paper["sections"]
            ),
            figures=tuple(Figure(**figure) for figure in paper["figures"]),
        )


@dataclass(frozen=True)
class AuthorSlide:
    """One slide of an author's deck: all its consecutive pages that share a title."""

    key: str
    title: str
    lines: tuple[str, ...]
    pages: tuple[int, ...]  # Counted from 1.
    figures: tuple[str, ...] = ()  # Names of the paper's figures that the slide shows.

    @classmethod
    def from_dict(cls, slide: dict[str, Any]) -> Self:
        """Undo `dataclasses.asdict`, after a trip through JSON."""
        return cls(
            slide["key"], slide["title"], *(tuple(slide[each]) for each in ("lines", "pages", "figures"))
        )


@dataclass(frozen=True)
class ExpertSlide:
    """A slide that someone other than the author wrote for one of the deck's titles."""

    slide: str
    writer: str
    text: str


@dataclass(frozen=True)
class PublishedSlide:
    """What a model of the corpus's makers wrote for one of the deck's titles."""

    slide: str
    system: str
    credit: str
    text: str


@dataclass(frozen=True)
class Talk:
    """A paper with the deck that presents it."""

    paper: Paper
    split: str  # "train", "val" or "test"; empty where the corpus puts it in none.
    deck: tuple[AuthorSlide, ...]
    expert_slides: tuple[ExpertSlide, ...] = ()
    published_slides: tuple[PublishedSlide, ...] = ()


KeyedBy = Literal["id", "prompt", "position"]


class Turn(TypedDict):
    """One message of a conversation."""

    role: str
    text: str


@dataclass(frozen=True)
class Pictures:
    """The files of a deck, a poster or a paper, which have yet to be rendered."""

    path: str  # The file or the folder, as the user knows it.
    files: tuple[str, ...]  # One file, or one for each page.
    checksum: str

    @classmethod
    def of(cls, path: str, contents: Iterable[tuple[str, bytes]]) -> Self:
        """Describe files, each given with its name. Of the name, only the suffix counts for the checksum."""
        names, checksum = [], hashlib.sha256()
        for name, content in contents:
            names.append(name)
            checksum.update(PurePath(name).suffix.lower().encode() + hashlib.sha256(content).digest())
        return cls(path, tuple(names), checksum.hexdigest())


@dataclass(frozen=True)
class Quiz:
    """A question about an item's source."""

    text: str
    options: tuple[str, ...]
    answer: int  # The index of the right option.


@dataclass(frozen=True)
class ItemOutputs:
    """An item, identified by its paper and key, with each system's text. What is not given is empty."""

    key: str
    paper: str
    title: str
    source: str
    reference: str
    outputs: dict[str, str]
    metadata: dict[str, str] = field(default_factory=dict)
    # These three are by system, and hold only the systems that have any.
    turns: dict[str, list[Turn]] = field(default_factory=dict)
    output_metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict, compare=False)
    keyed_by: KeyedBy = field(default="id", compare=False)
    pictures: dict[str, Pictures] = field(
        default_factory=dict
    )  # By system. Until rendered, its text is a path.
    source_pictures: Pictures | None = None
    quiz: tuple[Quiz, ...] = ()

    def source_failure(self, error: Exception) -> str:
        """Word the failure of the source. The item waits, since a stored item cannot be given a source later."""
        return f"{error}. Its item, {self.key}, is left out."

    def last_answers(self) -> dict[str, str]:
        """Return each system's text or, of a conversation, its last turn. A folder of pages gets their number."""
        pages = {
            system: f"{each.path} ({len(each.files)} files)"
            for system, each in self.pictures.items()
            if each.files[1:]
        }
        return self.outputs | pages | {system: turns[-1]["text"] for system, turns in self.turns.items()}
