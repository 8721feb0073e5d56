"""The smallest difference that matters, as people type it. This module loads no numerical library."""

import math
from collections.abc import Sequence

Difference = float | dict[str, float]


def parse_difference(entries: Sequence[str]) -> Difference | None:
    """Read one number, such as "0.3", or one for each question, such as "fluency=0.3". Raise ValueError otherwise."""
    found: dict[str, float] = {}
    for entry in entries:
        question, _, text = (part.strip() for part in entry.rpartition("="))
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise ValueError(
                f"The smallest difference that matters must be a number above zero, not “{text}”."
            )
        found[question] = value
    if len(found) < len(entries) or ("" in found and len(found) > 1):
        raise ValueError(
            "Give one smallest difference that matters, or one for each question as QUESTION=NUMBER."
        )
    return found.get("") or found or None
