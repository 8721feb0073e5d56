"""Puts a result into words, once, for every place that shows it. Imports no numerical library."""

from collections.abc import Mapping
from typing import Any

from stats.blocks import Paragraph, Report, Section
from stats.report.checks import checks_section, labels_section, rankings_section
from stats.report.dimensions import dimension_sections
from stats.report.manuscript import manuscript_section
from stats.report.overview import overview_section
from stats.report.wording import Names

__all__ = ["build_report"]


def build_report(result: Mapping[str, Any], *, labels: Mapping[str, str] = {}) -> Report:
    """Describe a result of `analyze` or `analyze_labels`. `labels` gives systems their display names."""
    if result["kind"] == "labels":
        return Report([labels_section(result)])
    name = Names(labels)
    rankings = [rankings_section(result["rankings"], name)] if result["rankings"] else []
    if result["status"] == "no_ratings":
        reason = "Every rater is excluded" if result["exclusions"]["raters"] else "There are no ratings yet"
        empty = Section("overview", "Overview", [Paragraph(f"{reason}, so there is nothing to compare.")])
        return Report([empty, *rankings])
    sections = [overview_section(result, name)]
    for number, (title, dimension) in enumerate(result["dimensions"].items(), 1):
        sections += dimension_sections(f"dimension-{number}", title, dimension, name)
    return Report([*sections, *rankings, checks_section(result, name), manuscript_section(result, name)])
