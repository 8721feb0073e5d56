"""The filter's training examples, and how many are needed. This module imports no numerical library."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

FEATURE_SETS = ("default", "paper")
THRESHOLD = 0.5  # A line is kept if its probability is at least this.
FEWEST_LINES = 20
FEWEST_OF_EACH_LABEL = 5
FEWEST_PAPERS = 3
MOST_LINES = 50_000


@dataclass(frozen=True)
class Example:
    line: str
    label: bool  # True if the line can be derived.
    group: str  # The paper's key. No model is evaluated on a paper that it learned from.
    sentences: tuple[str, ...]  # The line's matches, which stand for its paper.
    random: bool = True  # False if active learning picked the line: it is trained on, never evaluated on.
    rouge: tuple[float, ...] = ()  # The paper's nine features, where a table of labels gave them.

    @classmethod
    def from_dict(cls, example: dict[str, Any]) -> Self:
        """Undo `dataclasses.asdict`, after a trip through JSON."""
        fields: dict[str, Any] = example | {key: tuple(example[key]) for key in ("sentences", "rouge")}
        return cls(**fields)


def check_trainable(examples: Sequence[Example]) -> None:
    """Raise a ValueError that says what is missing, unless a filter can be trained and evaluated."""
    if len(examples) > MOST_LINES:
        raise ValueError(f"There are {len(examples):,} labelled lines; the limit is {MOST_LINES:,}.")
    evaluated = [example for example in examples if example.random]
    lines = (
        "labelled lines" if len(evaluated) == len(examples) else "labelled lines that were drawn at random"
    )
    if len(evaluated) < FEWEST_LINES:
        raise ValueError(
            f"Too few labels: training needs at least {FEWEST_LINES} {lines}, and has {len(evaluated)}."
        )
    counts = Counter(example.label for example in evaluated)
    if min(counts[True], counts[False]) < FEWEST_OF_EACH_LABEL:
        problem = "Only one class" if len(counts) == 1 else "Too few of one class"
        raise ValueError(
            f"{problem}: the {lines} are {counts[True]:,} derivable and {counts[False]:,} not derivable, "
            f"and training needs at least {FEWEST_OF_EACH_LABEL} of each."
        )
    if (papers := len({example.group for example in evaluated})) < FEWEST_PAPERS:
        raise ValueError(
            f"Too few papers: the {lines} come from {papers}, and testing the filter on papers that it "
            f"has not seen needs at least {FEWEST_PAPERS}."
        )
