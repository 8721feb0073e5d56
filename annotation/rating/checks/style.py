"""The check for systems whose style alone would give them away."""

from collections.abc import Iterator

from django.utils.text import get_text_list

from annotation.rating.checks.findings import EXAMPLES, Finding, some
from annotation.rating.planning import DraftPlan
from d2s_eval.design.style import find_giveaways

SAMPLED_ITEMS = 200  # Enough to tell "usually" from "rarely".


def check_style(draft_plan: DraftPlan) -> Iterator[Finding]:
    texts = {}
    for system in draft_plan.versions:
        written = [text for item in draft_plan.frame.candidates for text in draft_plan.texts(item, system)]
        texts[system] = written[:: len(written) // SAMPLED_ITEMS + 1]
    giveaways = [
        f"Outputs of {_named(each.usually)} usually have {each.habit}, unlike those of {_named(each.rarely)}."
        for each in find_giveaways(texts, draft_plan.design.unit)
    ]
    if giveaways:
        yield Finding(
            "warning",
            f"Style alone may tell raters which system is which. {' '.join(giveaways)} "
            "Outputs are shown as written. If style is not what you are judging, even it out before you upload them.",
        )


def _named(systems: list[str]) -> str:
    return get_text_list(list(systems), "and") if len(systems) <= EXAMPLES else some(systems, "system")
