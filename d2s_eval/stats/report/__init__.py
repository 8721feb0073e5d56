"""Puts a result into words, once, for every place that shows it. Imports no numerical library."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from d2s_eval.stats.blocks import Block, Paragraph, Quote, Report, Section, Table
from d2s_eval.stats.report.checks import checks_section, labels_section, rankings_section
from d2s_eval.stats.report.dimensions import dimension_sections
from d2s_eval.stats.report.groups import groups_section
from d2s_eval.stats.report.judges import judges_sections
from d2s_eval.stats.report.manuscript import manuscript_section
from d2s_eval.stats.report.overview import overview_section
from d2s_eval.stats.report.wording import Names
from d2s_eval.stats.schema import Result

TRIALS = {
    "pilot": "These are pilot answers. They are not the study's results.",
    "simulated": "These raters are simulated. The numbers show how results will look, and mean nothing.",
}


def build_report(
    result: Mapping[str, Any], *, labels: Mapping[str, str] = {}, procedure: Sequence[str] = ()
) -> Report:
    """Describe a result of `analyze` or `analyze_labels`. `labels` gives systems their display names.

    `procedure` holds the paragraphs that say how a study was run, which then open the Methods text.
    Where the result has a `trial`, "pilot" or "simulated", every part that could be copied out alone says so.
    """
    report = _describe(cast(Result, result), labels, procedure)
    if reading := result.get("reading"):
        first, *rest = report.sections
        read = Section("reading", "What was read", [Paragraph(sentence) for sentence in reading["sentences"]])
        report = Report([first, read, *rest])
    if not (mark := trial_mark(result)):
        return report
    sections = [
        replace(each, blocks=[_marked(block, mark) for block in each.blocks]) for each in report.sections
    ]
    return Report([Section("trial", mark, [Paragraph(TRIALS[result["trial"]])]), *sections])


def trial_mark(result: Mapping[str, Any]) -> str:
    return f"{result['trial'].capitalize()} data" if result.get("trial") else ""


def _marked(block: Block, mark: str) -> Block:
    match block:
        case Table():
            return replace(block, caption=f"{mark}. {block.caption}")
        case Quote():
            return replace(block, text=f"[{mark}] {block.text}")
    return block


def _describe(result: Result, labels: Mapping[str, str], procedure: Sequence[str]) -> Report:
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
    sections += judges_sections(result, name)
    if result["by"] and result["systems"]:
        sections.append(groups_section(result, result["by"], name))
    return Report(
        [*sections, *rankings, checks_section(result, name), manuscript_section(result, name, procedure)]
    )
