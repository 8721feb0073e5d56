"""Studies in stages: the stopping rule, its bounds, and the verdicts and costs that follow from it."""
