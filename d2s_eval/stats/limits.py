"""Limits that a study's design check needs too. This module loads no numerical library."""

FEWEST_TO_GENERALISE = 3  # "Holds" needs this many raters, and this many papers or items.
MAX_RATINGS = (
    200_000  # The most ratings of one dimension that the mixed model takes. Clustered errors serve beyond.
)
MAX_EFFECTS = 4_000  # The most random effects in the mixed model's dense matrix.
MOST_GROWTH = 20  # How many times its size a study may grow, in the advice on what would settle a pair.
MAX_GROUPS = 50  # The most groups that results are split into.

FORMAT = 4  # The format of results. A report cannot be built from a result of another format.
MOST_SCALE_POINTS = 11  # Finer scores count as a slider's.
