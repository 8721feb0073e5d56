"""The numbers that a scale's points stand for."""

import re
from collections.abc import Sequence

from d2s_eval.languages import LANGUAGES, gettext, gettext_noop, worded_in

NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
MINUS_SIGNS = str.maketrans("−–", "--")
AGREEMENT = (
    gettext_noop("Strongly disagree"),
    gettext_noop("Disagree"),
    gettext_noop("Somewhat disagree"),
    gettext_noop("Somewhat agree"),
    gettext_noop("Agree"),
    gettext_noop("Strongly agree"),
)


def scale_values(labels: Sequence[str]) -> tuple[float, ...]:
    """Return each point's number: the labels' own where all are different numbers, and otherwise 1, 2, 3 and so on."""
    spelled = [label.strip().translate(MINUS_SIGNS) for label in labels]
    if all(NUMBER.fullmatch(label) for label in spelled):
        values = tuple(float(label) if "." in label else int(label) for label in spelled)
        if len(set(values)) == len(values):
            return values
    return tuple(range(1, len(labels) + 1))


def reported_labels(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Return the labels for a report, which is in English. The default scale's may have been translated."""
    for language in LANGUAGES:
        with worded_in(language):
            if labels == tuple(map(gettext, AGREEMENT)):
                return AGREEMENT
    return labels
