"""Labelling which slide lines can be derived from their paper. A project is a study with another task."""
