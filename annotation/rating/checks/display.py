"""The check that outputs will be drawn as their systems meant them to be."""

import re
from collections.abc import Iterator
from itertools import islice

from django.utils.text import get_text_list

from annotation.rating.checks.findings import Finding, some, some_items
from annotation.rating.planning import DraftPlan
from d2s_eval.display.texts import MAX_MARKDOWN, parts_of

PARSED_TEXTS = 20  # Of each system's that look like Markdown. Parsing them all would be slow.
SAMPLED_TEXTS = 200
# A line opens a block, and the next is indented and is not a list's item.
LOOKS_LIKE_CODE = re.compile(r"[:{] *\r?\n(?:\t| {2,})(?![-*+•] |\d+[.)] )\S")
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
    elif draft_plan.design.display == "written" and draft_plan.design.unit != "slide":
        yield from list(_bare_code(draft_plan)) or _undrawn_markdown(draft_plan)


def _bare_code(draft_plan: DraftPlan) -> Iterator[Finding]:
    coders = []
    for system in draft_plan.versions:
        texts = list(islice(_outputs(draft_plan, system), SAMPLED_TEXTS))
        if sum("```" not in text and bool(LOOKS_LIKE_CODE.search(text)) for text in texts) > len(texts) / 2:
            coders.append(system)
    if coders:
        yield Finding(
            "note",
            f"Most outputs of {some(coders, 'system')} look like code, whose indents are hard to judge in an "
            'ordinary font. Set “Draw texts” to “As code” in the design, or display = "code" in its file.',
        )


def _undrawn_markdown(draft_plan: DraftPlan) -> Iterator[Finding]:
    found: dict[str, set[str]] = {}
    for system in draft_plan.versions:
        likely = islice(filter(LOOKS_LIKE_MARKDOWN.search, _outputs(draft_plan, system)), PARSED_TEXTS)
        if parts := {part for text in likely for part in parts_of(text) if part in PARTS}:
            found[system] = parts
    if not found:
        return
    names = [name for part, name in PARTS.items() if any(part in parts for parts in found.values())]
    advice = (
        'To draw it, set “Draw texts” to “As Markdown” in the design, or display = "markdown" in its file.'
    )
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


def _outputs(draft_plan: DraftPlan, system: str) -> Iterator[str]:
    return (text for item in draft_plan.frame.candidates for text in draft_plan.texts(item, system))
