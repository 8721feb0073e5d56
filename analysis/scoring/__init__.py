"""Automatic evaluation: scores of outputs and of retrieval, and how they agree with ratings."""
