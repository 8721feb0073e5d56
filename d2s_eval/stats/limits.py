"""Limits that a study's design check needs too. This module loads no numerical library."""

FEWEST_TO_GENERALISE = 3  # Raters, and papers or items.
MAX_RATINGS = 200_000  # Of one dimension, in the mixed model.
MAX_EFFECTS = 4_000  # Random ones, in the mixed model's dense matrix.

FORMAT = 2  # Of `analyze`'s result. A report cannot be built from a result of another format.
