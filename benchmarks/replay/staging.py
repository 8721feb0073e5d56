"""Takes a study whose answers are all known beforehand through its stages, as a running study would."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from d2s_eval.stats.frames import Codes, Factor, Mask
from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.sequential.review import review_looks
from d2s_eval.stats.sequential.rule import Rule
from d2s_eval.stats.stopping import Stopped


@dataclass(frozen=True)
class Run:
    read: Mask  # The rows that the study got to see.
    verdicts: Stopped


def run_stages(
    rule: Rule, margin: float, system: Factor, stage: Codes, estimate: Callable[[Mask], Pairs]
) -> Run:
    """Read each stage's rows of the systems that are still active, until the rule stops the study."""
    read, active, looks = np.zeros(len(stage), bool), system.names, []
    for number in range(1, len(rule.looks) + 1):
        read |= (stage == number) & system.among(active)
        looks.append(estimate(read) if read.any() else {})
        review = review_looks(rule, system.names, number, {"": (looks, margin)})
        if review.stop:
            break
        active = review.active
    return Run(read, rule.judge("", looks, margin))
