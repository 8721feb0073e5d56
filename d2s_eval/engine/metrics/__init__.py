"""Automatic metrics, as plain functions of texts. Every score is a fraction of 1."""
