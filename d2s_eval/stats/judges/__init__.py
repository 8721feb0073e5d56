"""Holding model judges and automatic metrics against people. Start at `assessment.add_judges`."""
