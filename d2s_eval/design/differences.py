"""How far apart two systems can be on a question."""

import math

from d2s_eval.design.scales import scale_values
from d2s_eval.questions import RoundQuestion


def widest_difference(question: RoundQuestion) -> float:
    described = question.summary()
    if ends := described.get("range") or scale_values(tuple(described.get("labels") or ())):
        return max(ends) - min(ends)
    return math.inf if question.table.analysed_as == "spans" else 1
