"""The type of study in which raters judge systems' outputs."""

TYPE_NAME = "rating"
