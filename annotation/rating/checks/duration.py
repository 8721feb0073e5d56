"""The estimate of how long a place takes."""

from collections.abc import Iterator
from math import ceil
from statistics import median

from django.db.models.functions import Length

from annotation.rating.checks.findings import Finding
from annotation.rating.checks.viewing import page_counts
from annotation.rating.planning import DraftPlan
from d2s_eval.design.assignment import PlannedRound
from d2s_eval.design.duration import CHARACTERS_A_SECOND, round_seconds
from d2s_eval.design.protocol import PICTURED
from d2s_eval.wording import counted

LONG_MINUTES = 60
SAMPLED_PLACES = 500  # The first places are a fair sample of them all.
SKIMMED = 5_000  # Characters. Raters look things up in a longer source, and do not read it through.
SECONDS_A_PAGE = 15  # A picture's text is no guide, since it may be missing or misread.
SECONDS_A_POSTER = 90


def minutes_a_place(draft_plan: DraftPlan) -> int | None:
    """Estimate the median place's time, or return None while outputs have yet to be generated."""
    if draft_plan.unwritten:
        return None
    items = draft_plan.corpus.items.to_write(draft_plan.task)
    lengths = {
        pk: rest for pk, *rest in items.values_list("pk", *map(Length, ("title", "source", "reference")))
    }
    asked = {each: draft_plan.design.asked_for(has_reference=each) for each in (False, True)}

    pages = page_counts(draft_plan)

    def length(output: int, text: str) -> int:
        """Count an output's characters. Looking at pages counts as reading for the same time."""
        if output not in pages:
            return len(text)
        return max(SECONDS_A_POSTER, SECONDS_A_PAGE * pages[output]) * CHARACTERS_A_SECOND

    def seconds(planned: PlannedRound) -> float:
        title, source, reference = lengths[planned.item]
        outputs = sum(length(*draft_plan.outputs[planned.item, *author]) for author in planned.outputs)
        characters = title + min(source, SKIMMED) + reference + outputs
        return round_seconds(characters, len(planned.outputs), asked[reference > 0])

    return ceil(median(sum(map(seconds, place)) for place in draft_plan.places[:SAMPLED_PLACES]) / 60)


def check_duration(draft_plan: DraftPlan, minutes: int | None) -> Iterator[Finding]:
    if minutes is None:
        return
    basis = "pages" if draft_plan.design.unit in PICTURED else "texts' length"
    estimate = f"Going by the {basis} and the questions, a rater needs roughly {counted(minutes, 'minute')}."
    if minutes > LONG_MINUTES:
        yield Finding("warning", f"{estimate} That is long for one sitting: consider fewer rounds a rater.")
    else:
        yield Finding("note", f"{estimate} A pilot measures it.")
