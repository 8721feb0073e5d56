"""Formatting scores, which are fractions in the data, as their papers print them."""

from d2s_eval.engine.metrics.names import RougeKind
from d2s_eval.stats.report.wording import UNDEFINED, Data, number

INTERVALS = (
    "With five papers or more, brackets hold 95% intervals, by bootstrap over papers. An item with no paper "
    "counts as one."
)
PAIRING = (
    "A difference is taken only on the items that both have. Its p comes from swapping the two within whole "
    "papers, needs two of them, and is not corrected for the number of comparisons."
)


def scaled(value: float | None, *, scale: int = 100, digits: int = 2) -> str:
    return number(None if value is None else scale * value, digits)


def estimate(found: Data | None, *, scale: int = 100, digits: int = 2) -> str:
    if not found:
        return UNDEFINED
    value, low, high = (scaled(found[part], scale=scale, digits=digits) for part in ("value", "low", "high"))
    return value if found["low"] is None else f"{value} [{low}, {high}]"


def rouge_value(value: float | None, kind: RougeKind) -> str:
    return scaled(value, scale=kind.scale, digits=kind.digits)


def rouge_estimate(found: Data | None, kind: RougeKind) -> str:
    return estimate(found, scale=kind.scale, digits=kind.digits)
