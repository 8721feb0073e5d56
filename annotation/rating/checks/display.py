"""The check that outputs will be drawn as their systems meant them to be."""

import re
from collections.abc import Iterator
from itertools import islice

from django.utils.text import get_text_list

from annotation.rating.checks.findings import Finding, some, some_items
from annotation.rating.planning import DraftPlan
from d2s_eval.display.texts import MAX_MARKDOWN, parts_of

PARSED_TEXTS = 20  # Of each system's that look like Markdown. Parsing them all would be slow.
LOOKS_LIKE_MARKDOWN = re.compile(
    r"```|~~~|\*\*|^#+ |\|[ :]*---|\\[(\[]|\\begin|\$[^$\n]*[\\^_=][^$\n]*\$|\$\$", re.MULTILINE
)
# Lists and single stars are left out, since they read well enough as written.
PARTS = {
    "fence": "code",
    "table": "tables",
    "formula": "mathematics",
    "heading": "headings",
    "strong": "bold",
}


def check_display(draft_plan: DraftPlan) -> Iterator[Finding]:
    if draft_plan.design.display == "markdown":
        yield from _too_long(draft_plan)
    elif draft_plan.design.unit != "slide":
        yield from _undrawn_markdown(draft_plan)


def _undrawn_markdown(draft_plan: DraftPlan) -> Iterator[Finding]:
    found: dict[str, set[str]] = {}
    for system in draft_plan.versions:
        texts = (text for item in draft_plan.frame.candidates for text in draft_plan.texts(item, system))
        likely = islice(filter(LOOKS_LIKE_MARKDOWN.search, texts), PARSED_TEXTS)
        if parts := {part for text in likely for part in parts_of(text) if part in PARTS}:
            found[system] = parts
    if not found:
        return
    names = [name for part, name in PARTS.items() if any(part in parts for parts in found.values())]
    advice = 'To draw it, set “Draw texts” to Markdown in the design, or display = "markdown" in its file.'
    if any(question.type == "spans" for question in draft_plan.design.asked):
        advice = "Error spans are marked on those very characters, so this design cannot draw it."
    yield Finding(
        "note",
        f"Outputs of {some(list(found), 'system')} hold Markdown ({get_text_list(list(names), 'and')}), "
        f"and raters will see its marks as they were typed. {advice}",
    )


def _too_long(draft_plan: DraftPlan) -> Iterator[Finding]:
    for system, version in draft_plan.versions.items():
        if items := [
            item
            for item in draft_plan.frame.candidates
            if any(len(text) > MAX_MARKDOWN for text in draft_plan.texts(item, system))
        ]:
            yield Finding(
                "warning",
                f"{version} has over {MAX_MARKDOWN:,} characters for {some_items(items)}. "
                "So long a text is shown as written, and not as Markdown.",
            )
