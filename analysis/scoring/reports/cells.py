"""Scores are fractions in data, and are shown times 100, as papers print them."""

from engine.metrics.names import ROUGE_TYPES
from stats.report.wording import UNDEFINED, Data, number

INTERVALS = (
    "With five papers or more, brackets hold 95% intervals, by bootstrap over papers. An item with no paper "
    "counts as one."
)
PAIRING = (
    "A difference is taken only on the items that both have. Its p comes from swapping the two within whole "
    "papers, and is not corrected for the number of comparisons."
)


def points(value: float | None, digits: int = 2) -> str:
    return number(None if value is None else 100 * value, digits)


def estimate(found: Data | None, *, scale: int = 100, digits: int = 2) -> str:
    if not found or found["value"] is None:
        return UNDEFINED
    value, low, high = (number(scale * (found[part] or 0), digits) for part in ("value", "low", "high"))
    return value if found["low"] is None else f"{value} [{low}, {high}]"


def f_scores(rouge: str) -> dict[str, str]:
    """The names of one kind of ROUGE's F-scores, with their labels."""
    return {f"{rouge}_{type_}_f": f"{label} F" for type_, label in ROUGE_TYPES.items()}


def place(result: Data) -> str:
    papers = (
        f"paper{'s' * (len(result['papers']) > 1)} {', '.join(result['papers'])} in "
        if result["papers"]
        else ""
    )
    return papers + (f"the {result['split']} split of " if result["split"] else "") + str(result["corpus"])
