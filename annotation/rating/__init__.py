"""Studies in which raters judge systems' outputs."""
