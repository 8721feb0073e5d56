"""What a check says, and the phrases that it says it in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from d2s_eval.design.sampling import Candidate

EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "note"]  # An error keeps the study from opening.
    text: str

    def __str__(self) -> str:
        return f"{self.level.capitalize()}: {self.text}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some(names: Sequence[str], noun: str) -> str:
    return f"{count(len(names), noun)} ({', '.join(names[:EXAMPLES])}{', …' * (len(names) > EXAMPLES)})"


def some_items(items: Sequence[Candidate]) -> str:
    return some([f"{item.paper}/{item.key}" if item.paper else item.key for item in items], "item")
