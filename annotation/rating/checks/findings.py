"""A finding of the design check, and phrases that findings share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from d2s_eval.design.sampling import Candidate
from d2s_eval.wording import counted

EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "note"]  # An error keeps the study from opening.
    text: str

    def __str__(self) -> str:
        return f"{self.level.capitalize()}: {self.text}"


def some(names: Sequence[str], noun: str) -> str:
    """Count the names, and list the first few."""
    shown = names if len(names) <= EXAMPLES else [*names[:EXAMPLES], "…"]
    return f"{counted(len(names), noun)} ({', '.join(shown)})"


def some_items(items: Sequence[Candidate]) -> str:
    return some([f"{item.paper}/{item.key}" if item.paper else item.key for item in items], "item")
