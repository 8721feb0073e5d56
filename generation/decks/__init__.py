"""Making a deck from a paper, editing it, and downloading it as a PPTX file."""
