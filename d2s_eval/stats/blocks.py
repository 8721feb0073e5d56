"""A report as plain text in typed blocks, for a terminal, a page or LaTeX to lay out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from d2s_eval.stats.schema import Outcome


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass(frozen=True)
class Notice(Paragraph):
    """A paragraph that must be read before the numbers, which a page sets off as a warning."""

    kind: ClassVar[str] = "notice"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    headline: str
    detail: str


@dataclass(frozen=True)
class Verdicts:
    kind: ClassVar[str] = "verdicts"
    items: Sequence[Verdict]


@dataclass(frozen=True)
class Table:
    """A table of text. The first `text_columns` columns hold words and align left; the others hold numbers."""

    kind: ClassVar[str] = "table"
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


@dataclass(frozen=True)
class Figure:
    """A figure, which `d2s_eval.stats.figures.render_figure` draws by its `name`."""

    kind: ClassVar[str] = "figure"
    name: str
    caption: str
    alt: str


@dataclass(frozen=True)
class Quote:
    """Text to paste into a paper."""

    kind: ClassVar[str] = "quote"
    title: str
    text: str


Block = Heading | Paragraph | Verdicts | Table | Figure | Quote


@dataclass(frozen=True)
class Section:
    """A titled part of a report. A page may fold a `detail` section away, and always folds a `long` one."""

    slug: str
    title: str
    blocks: Sequence[Block]
    detail: bool = False
    long: bool = False


@dataclass(frozen=True)
class Report:
    sections: Sequence[Section]

    def abridged(self) -> "Report":
        """Leave out the long sections, for a medium that cannot fold them."""
        return Report([section for section in self.sections if not section.long])
