"""A stopping rule's settings, and what it says after a stage. This module loads no numerical library."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from d2s_eval.stats.pairs import Pairs
    from d2s_eval.stats.stopping import Stopped

Claim = Literal["holds", "these_raters"]
Spending = Literal["linear", "pocock", "obrien_fleming"]

SPENDING: Spending = "linear"
STAGES = 10
MAX_STAGES = 20
SMALLEST_STAGE = 0.01  # As a share of the whole study.
REPEATED_SHARE = 0.1  # Of the items: those rated several times, for agreement.
REPEATED_RATINGS = 2  # How often each of those is rated.


def equal_looks(stages: int = STAGES) -> tuple[float, ...]:
    """Give the looks of a study whose stages are all of one size."""
    return tuple(stage / stages for stage in range(1, stages + 1))


@dataclass(frozen=True)
class Rule:
    """When a study is looked at, and what settles a pair of systems. All of it is fixed before the study opens.

    Attributes:
        difference: The smallest difference that matters: one for every question, or one for each by name. A
            question that a mapping leaves out has no say in when the study stops.
        looks: The share of the whole study that is done at the end of each stage. The last is 1.
        claim: "holds" settles a pair for new raters and items, and "these_raters" for this panel on new items.
        spending: How the error rate is spread over the looks: in step with the study, or by one of Lan and DeMets's
            two functions.
    """

    difference: float | Mapping[str, float]
    looks: tuple[float, ...] = equal_looks()
    claim: Claim = "holds"
    spending: Spending = SPENDING

    def __post_init__(self) -> None:
        object.__setattr__(self, "looks", tuple(self.looks))  # JSON gives a list.
        margins = (
            list(self.difference.values()) if isinstance(self.difference, Mapping) else [self.difference]
        )
        steps = [after - before for before, after in pairwise((0, *self.looks))]
        if not margins or not all(0 < margin < math.inf for margin in margins):
            raise ValueError("The smallest difference that matters must be above zero.")
        if not 1 <= len(self.looks) <= MAX_STAGES:
            raise ValueError(f"There must be from 1 to {MAX_STAGES} stages.")
        if not all(step >= SMALLEST_STAGE - 1e-9 for step in steps) or not math.isclose(self.looks[-1], 1):
            raise ValueError(f"The looks must rise to 1, each by at least {SMALLEST_STAGE:g}.")
        for name, allowed in (("claim", get_args(Claim)), ("spending", get_args(Spending))):
            if getattr(self, name) not in allowed:
                raise ValueError(f"The {name} must be {' or '.join(map(repr, allowed))}.")

    def judge(self, question: str, looks: "Sequence[Pairs]", margin: float | None) -> "Stopped":
        """Give a question's final verdicts, as `analyze` asks of its `stopping`."""
        from d2s_eval.stats.sequential.verdicts import final_verdicts

        return final_verdicts(self, looks, margin)


@dataclass(frozen=True)
class PairState:
    """Where one pair stands on one question. It does not say which system leads."""

    question: str
    a: str
    b: str
    state: Literal["open", "different", "equivalent"]
    stage: int | None  # The stage that settled it.


@dataclass(frozen=True)
class Review:
    """What the rule says after `stage`. `active` holds the systems that are in an open pair."""

    stage: int
    pairs: tuple[PairState, ...]
    active: tuple[str, ...]
    stop: bool  # No pair is open, or this was the last stage.
