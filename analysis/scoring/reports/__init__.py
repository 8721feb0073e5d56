"""Scores put into words and tables, once, for both pages and the terminal."""
