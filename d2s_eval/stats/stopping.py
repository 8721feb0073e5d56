"""How a stopping rule's verdicts take the place of those of a study of fixed size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.schema import Estimate, Outcome


@dataclass(frozen=True)
class StoppedPair:
    """A verdict on system `a` minus system `b`, with p values and intervals that allow for the stopping."""

    outcome: Outcome
    estimate: float
    general: Estimate | None  # For new sources and new raters.
    panel: Estimate | None  # For new sources and these raters.
    stage: int | None  # The stage, from 1, that settled the pair; None if none did.


@dataclass(frozen=True)
class Stopped:
    pairs: Mapping[tuple[str, str], StoppedPair]
    summary: Mapping[str, object]  # JSON data, which becomes the dimension's `stopping`.
    claim: Literal["holds", "these_raters"] = "holds"  # The test by which pairs were settled.


class StoppingRule(Protocol):
    def judge(self, question: str, looks: Sequence[Pairs], margin: float | None) -> Stopped | None:
        """Judge a question's pairs, or return None to leave it the fixed verdicts.

        `looks[i]` holds the pairs as estimated from stages 1 to i + 1. `margin` is the smallest difference that
        matters, in the estimates' own unit.
        """
