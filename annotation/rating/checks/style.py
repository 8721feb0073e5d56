"""The check for systems whose style alone would give them away."""

from collections.abc import Iterator

from django.utils.text import get_text_list

from annotation.rating.checks.findings import EXAMPLES, Finding, some
from annotation.rating.checks.pictures import renderings_of
from annotation.rating.planning import DraftPlan
from annotation.rating.shown import turns_to_freeze
from d2s_eval.design.style import find_giveaways

SAMPLED_ITEMS = 200  # Enough to tell "usually" from "rarely".


def check_style(draft_plan: DraftPlan) -> Iterator[Finding]:
    if renderings_of(draft_plan):  # Raters see pages, and not the text whose habits are counted here.
        return
    design, replies = draft_plan.design, _replies(draft_plan)
    texts = {}
    for system in draft_plan.versions:
        written = [text for item in draft_plan.frame.candidates for text in draft_plan.texts(item, system)]
        texts[system] = [replies.get(text, text) for text in written[:: len(written) // SAMPLED_ITEMS + 1]]
    giveaways = [
        f"Outputs of {_named(each.usually)} usually have {each.habit}, unlike those of {_named(each.rarely)}."
        for each in find_giveaways(texts, design.unit, design.display)
    ]
    if giveaways:
        shown = (
            "Each output keeps its own formatting"
            if design.display == "markdown"
            else "Outputs are shown as written"
        )
        yield Finding(
            "warning",
            f"Style alone may tell raters which system is which. {' '.join(giveaways)} "
            f"{shown}. If style is not what you are judging, even it out before you upload them.",
        )


def _replies(draft_plan: DraftPlan) -> dict[str, str]:
    """Map each conversation's text to the system's own part of it."""
    turns = turns_to_freeze([item.id for item in draft_plan.frame.candidates], draft_plan.versions.values())
    return {
        text: "\n".join(turn["text"] for turn in turns[output] if turn["role"] == "assistant")
        for output, text in draft_plan.outputs.values()
        if output in turns
    }


def _named(systems: list[str]) -> str:
    return get_text_list(list(systems), "and") if len(systems) <= EXAMPLES else some(systems, "system")
