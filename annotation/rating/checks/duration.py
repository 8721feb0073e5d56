"""The estimate of how long a place takes."""

from collections.abc import Iterator
from math import ceil
from statistics import median

from django.db.models.functions import Length

from annotation.rating.checks.findings import Finding
from annotation.rating.planning import DraftPlan
from d2s_eval.design.assignment import PlannedRound
from d2s_eval.design.duration import round_seconds
from d2s_eval.wording import counted

LONG_MINUTES = 60
SKIMMED = 5_000  # Characters. Raters look things up in a longer source, and do not read it through.


def check_duration(draft_plan: DraftPlan) -> Iterator[Finding]:
    if draft_plan.unwritten:
        return
    items = draft_plan.corpus.items.to_write(draft_plan.task)
    lengths = {
        pk: rest for pk, *rest in items.values_list("pk", *map(Length, ("title", "source", "reference")))
    }
    asked = {each: draft_plan.design.asked_for(has_reference=each) for each in (False, True)}

    def seconds(planned: PlannedRound) -> float:
        title, source, reference = lengths[planned.item]
        outputs = sum(len(draft_plan.outputs[planned.item, *author][1]) for author in planned.outputs)
        characters = title + min(source, SKIMMED) + reference + outputs
        return round_seconds(characters, len(planned.outputs), asked[reference > 0])

    minutes = ceil(median(sum(map(seconds, place)) for place in draft_plan.places) / 60)
    estimate = (
        f"Going by the texts' length and the questions, a rater needs roughly {counted(minutes, 'minute')}."
    )
    if minutes > LONG_MINUTES:
        yield Finding("warning", f"{estimate} That is long for one sitting: consider fewer rounds a rater.")
    else:
        yield Finding("note", f"{estimate} A pilot measures it.")
