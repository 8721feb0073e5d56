"""The keyword module (section 4.1 of the paper): a tree of headings, and the branches that a title names."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from d2s_eval.readers.documents import Paper

MIN_RATIO = 90  # The Levenshtein ratio, in percent.


@dataclass
class Heading:
    text: str
    number: tuple[str, ...]  # ("2", "1") for section 2.1.
    depth: int  # 0 where nothing says.
    children: list["Heading"] = field(default_factory=list)

    def contains(self, other: "Heading") -> bool:
        if other.number and other.number[: self.depth] != self.number:
            return False
        return 0 < self.depth < other.depth

    def walk(self) -> Iterator["Heading"]:
        yield self
        for child in self.children:
            yield from child.walk()


def keyword_tree(paper: Paper) -> list[Heading]:
    """Return the top-level headings.

    A heading's parent is the nearest before it that its number extends or, if it has none, that is higher.
    """
    roots: list[Heading] = []
    earlier: list[Heading] = []
    for section in paper.sections:
        if section.heading:
            number = tuple(part for part in section.number.split(".") if part)
            heading = Heading(section.heading, number, section.depth)
            parent = next((other for other in reversed(earlier) if other.contains(heading)), None)
            (parent.children if parent else roots).append(heading)
            earlier.append(heading)
    return roots


def keywords_for(title: str, tree: list[Heading]) -> list[str]:
    """Return each heading that is nearly the title, followed by all the headings under it."""
    matches = (
        heading
        for root in tree
        for heading in root.walk()
        if fuzz.ratio(_plain(title), _plain(heading.text)) >= MIN_RATIO
    )
    return list(dict.fromkeys(heading.text for match in matches for heading in match.walk()))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
