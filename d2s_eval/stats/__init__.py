"""Statistics for rating studies, in plain Python. Start at `d2s_eval.stats.analysis.analyze`."""
