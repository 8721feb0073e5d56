"""The raw parts of a paper, as each format's reader hands them to `assembly`."""

from dataclasses import dataclass, field

from d2s_eval.readers.documents import Figure

MAX_TEXT_BYTES = 10_000_000  # The limit for TEI, JSON and Markdown files.


@dataclass(frozen=True)
class Part:
    """A heading as it is printed, number included, and the paragraphs directly under it."""

    heading: str
    paragraphs: list[str] = field(default_factory=list)  # A line break is where the printed line ended.
    rank: int = 0  # Smaller for a more prominent heading; 0 where the file does not show it.


@dataclass(frozen=True)
class Draft:
    title: str
    abstract: str  # Empty if it is one of the parts, or missing.
    parts: list[Part]
    figures: list[Figure]
    images: dict[str, bytes] = field(default_factory=dict)
    pages: int | None = None
