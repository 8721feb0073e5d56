"""A labelling project's design, and the rule for which lines an annotator gets next."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from d2s_eval.design.consent import consent
from d2s_eval.design.parts import Line, Lines, Prose
from d2s_eval.design.protocol import MAX_SYSTEMS, BaseDesign, Split
from d2s_eval.languages import ENGLISH, gettext, ngettext, worded_in

LINES_A_BATCH = 20
GOLD_A_BATCH = 3


def default_wording() -> dict[str, str]:
    purpose = gettext(
        "In this research task you read lines from slides, and say whether each can be derived from the paper that "
        "the slides present."
    )
    guidelines = (
        gettext("Derivable: someone with only the paper could have written this line. Other words are fine."),
        gettext(
            "Not derivable: it adds something that the paper does not say, such as an example, a number or an "
            "opinion, or it is a fragment that says nothing."
        ),
        gettext("Unsure: you cannot tell, even after searching the paper."),
    )
    return {
        "title": gettext("Labelling slide lines"),
        "consent": consent(purpose),
        "instructions": "\n\n".join(guidelines),
    }


with worded_in(ENGLISH):
    DEFAULTS = default_wording()


class Labelling(BaseDesign):
    title: Line = DEFAULTS["title"]
    consent: Annotated[Prose, StringConstraints(min_length=1)] = DEFAULTS["consent"]
    instructions: Prose = DEFAULTS["instructions"]

    split: Split = ""
    papers: Lines = ()  # Empty means all.
    authors: bool = True  # Whether the lines of the authors' own slides are labelled.
    systems: Lines = Field((), max_length=MAX_SYSTEMS)  # Whose outputs are labelled too, unnamed.

    labels_per_line: int = Field(3, ge=1, le=20)
    lines_per_annotator: int = Field(200, ge=1, le=10_000)
    selection: Literal["random", "least_sure"] = "random"
    # With "least_sure", this share of the lines is still drawn at random, to evaluate the filter on.
    random_share: float = Field(0.3, ge=0.1, le=1)
    retrain_every: int = Field(0, ge=0, le=1_000_000)  # A number of new labels. 0 means never.

    @model_validator(mode="after")
    def _has_lines(self) -> Self:
        if not (self.authors or self.systems):
            raise ValueError("choose the authors' slides, or a system")
        return self

    @property
    def work_steps(self) -> range:
        # A step is a batch. Most hold many lines, so the work ends before the steps do.
        return range(1, self.lines_per_annotator + 1)

    @property
    def length(self) -> str:
        return ngettext("Up to {count} line", "Up to {count} lines", self.lines_per_annotator)


@dataclass(frozen=True)
class OpenLine:
    """A line that needs another label, and that this annotator has not had."""

    id: int
    paper: int
    order: int  # Its position in a seeded shuffle of the project's lines.
    is_random: bool  # Kept for evaluation, so the model has no say in when it is offered.
    is_started: bool  # Someone else has it, or has labelled it.
    probability: float | None  # The current filter's probability that it is derivable.


def next_batch(lines: Sequence[OpenLine], size: int, random_share: float) -> list[OpenLine]:
    """Choose lines of one paper. Started lines come first, so that labels add up to majorities.

    While random lines remain, they alone choose the paper, and they are taken in their shuffled order. The
    model only fills the rest of the batch, so it cannot bias the lines that it is evaluated on.
    """
    if not lines:
        return []

    def priority(line: OpenLine) -> tuple[bool, bool, float, int]:
        doubt = (
            0.0 if line.is_random else abs((line.probability if line.probability is not None else 1) - 0.5)
        )
        return not line.is_started, not line.is_random, doubt, line.order

    paper = min(lines, key=priority).paper
    queue = sorted((line for line in lines if line.paper == paper), key=priority)
    batch = [line for line in queue if line.is_started][:size]
    drawn = [line for line in queue if not line.is_started and line.is_random]
    picked = [line for line in queue if not line.is_started and not line.is_random]
    room = size - len(batch)
    share = max(ceil(room * random_share), room - len(picked))
    return batch + [*drawn[:share], *picked][:room]
