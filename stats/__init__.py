"""Statistics for rating studies, in plain Python. Start at `stats.analysis.analyze`."""
