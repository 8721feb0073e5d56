"""Recognising the label of a figure or a table."""

import re

from d2s_eval.readers.documents import Figure

LABEL = re.compile(
    r"(?P<extra>(?i:supplementary|supplemental|extended data|appendix) )?"
    r"(?P<kind>(?i:figure|fig|table|tab))\b\.?\s*"
    r"(?P<number>(?:[A-Z][.-]?)?\d{1,3}(?:[.-]\d{1,2})?|[IVXL]{1,7})(?!\w)"
    r"\s*(?P<stop>[:.|–—-]?)\s*"
)


def figure_from(caption: str) -> Figure | None:
    """Parse a caption into the figure or table it names: "Fig. 3. Loss" is "Figure 3", "TABLE II" is "Table II"."""
    label = LABEL.match(caption)
    if label is None:
        return None
    kind = "Table" if label["kind"].lower().startswith("t") else "Figure"
    name = f"{kind} {'S' if label['extra'] and label['number'][0].isdigit() else ''}{label['number']}"
    return Figure(name, f"{name}: {caption[label.end() :]}".rstrip(": "))


def captioned(paragraph: str) -> Figure | None:
    """Parse a paragraph as a caption, unless it is a sentence such as "Table 2 shows the results"."""
    label = LABEL.match(paragraph)
    return figure_from(paragraph) if label and label["stop"] else None


def is_table(figure: Figure) -> bool:
    return figure.name.startswith("Table")
