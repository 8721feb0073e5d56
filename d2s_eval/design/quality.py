"""Signs that a round was answered without care. They prompt a look; they exclude nobody."""

from collections import defaultdict
from hashlib import sha256
from statistics import fmean

from d2s_eval.design.protocol import Design
from d2s_eval.questions.base import Answers

LINE = 4  # So many equal ratings in one round are unlikely.
RUN = 8  # So many short rounds in a row with equal answers are unlikely.
SHORT_STUDY = (
    5  # Minutes. From this length, Prolific lets nobody be turned out for one missed attention check.
)


def attention_failures_allowed(design: Design) -> int:
    """Return the design's number, unless Prolific's policy asks for more. A study of unstated length counts as long."""
    is_short = design.pay is not None and design.pay.minutes < SHORT_STUDY
    least = 1 if design.recruitment == "prolific" and not is_short else 0
    return max(least, design.attention_failures_allowed)


def is_straight_line(answers: Answers) -> bool:
    """Tell whether every rating is the same, among enough of them for that to be unlikely."""
    ratings = _ratings(answers)
    return len(ratings) >= LINE and len(set(ratings)) == 1


def pattern(answers: Answers) -> str:
    """Hash the answers of a round that is too short to show a straight line by itself. Return "" for any other."""
    varying = [(prompt.name, rows) for prompt, rows in answers if prompt.question.varies]
    return (
        sha256(repr(varying).encode()).hexdigest()[:16] if varying and len(_ratings(answers)) < LINE else ""
    )


def is_speeding(answers: Answers, seconds: float) -> bool:
    return seconds < sum(prompt.question.least_seconds for prompt, rows in answers if rows)


def contradicts(answers: Answers) -> bool:
    """Tell whether an output is preferred to one rated no lower on anything, and a point higher on average.

    Where several questions compare the outputs, none is about them overall, so nothing is a contradiction.
    """
    comparisons = [each for each in answers if each.prompt.question.about == "round"]
    if len(comparisons) != 1:
        return False
    merits = defaultdict(list)
    for prompt, rows in answers:
        if (merit := prompt.question.merit(rows)) is not None:
            merits[prompt.position].append(merit)
    prompt, rows = comparisons[0]
    gaps = (
        [worse - better for better, worse in zip(merits[above], merits[below], strict=True)]
        for above, below in prompt.question.preferences(prompt, rows)
    )
    return any(gap and min(gap) >= 0 and fmean(gap) >= 1 for gap in gaps)


def _ratings(answers: Answers) -> list[float | None]:
    return [rows[0].value for prompt, rows in answers if prompt.question.merit(rows) is not None]
