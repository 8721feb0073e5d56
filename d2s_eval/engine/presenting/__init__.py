"""From a paper to a deck that can be edited: an outline, bullets with their evidence, figures, and a PPTX file."""
