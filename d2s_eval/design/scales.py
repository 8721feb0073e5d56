"""The numbers that a scale's points stand for."""

import re
from collections.abc import Sequence

NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
MINUS_SIGNS = str.maketrans("−–", "--")


def scale_values(labels: Sequence[str]) -> tuple[float, ...]:
    """Return each point's number: the labels' own where all are different numbers, and otherwise 1, 2, 3 and so on."""
    spelled = [label.strip().translate(MINUS_SIGNS) for label in labels]
    if all(NUMBER.fullmatch(label) for label in spelled):
        values = tuple(float(label) if "." in label else int(label) for label in spelled)
        if len(set(values)) == len(values):
            return values
    return tuple(range(1, len(labels) + 1))
