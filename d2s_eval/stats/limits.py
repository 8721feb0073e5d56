"""Limits that a study's design check needs too. This module loads no numerical library."""

FEWEST_TO_GENERALISE = 3  # "Holds" needs this many raters, and this many papers or items.
MAX_RATINGS = 200_000  # The most ratings of one dimension that the mixed model takes.
MAX_EFFECTS = 4_000  # The most random effects in the mixed model's dense matrix.
MAX_GROUPS = 50  # The most groups that results are split into.

FORMAT = 3  # The format of results. A report cannot be built from a result of another format.
