"""Signs that a round was answered without care. They prompt a look; they exclude nobody."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

SECONDS_AN_ANSWER = 1.5  # Faster than anyone reads a statement and the text that it is about.

Scores = Mapping[int, Sequence[int]]  # For each position, its score on each dimension.


def is_straight_line(scores: Scores) -> bool:
    """Tell whether every answer is the same, among enough questions for that to be unlikely."""
    answers = [score for row in scores.values() for score in row]
    return len(answers) >= 4 and len(set(answers)) == 1


def is_speeding(scores: Scores, seconds: float) -> bool:
    return seconds < SECONDS_AN_ANSWER * sum(map(len, scores.values()))


def contradicts(scores: Scores, ranking: Sequence[int]) -> bool:
    """Tell whether an output is ranked above one rated no lower on anything, and a point higher on average."""
    gaps = (
        [worse - better for better, worse in zip(scores[above], scores[below], strict=True)]
        for above, below in combinations(ranking, 2)
    )
    return any(min(gap) >= 0 and fmean(gap) >= 1 for gap in gaps)
