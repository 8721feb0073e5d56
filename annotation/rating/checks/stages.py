"""What a study in stages may cost, and what its budget can show."""

from collections.abc import Iterator

from django.utils.text import get_text_list

from annotation.rating.checks.findings import Finding, some
from annotation.rating.planning import DraftPlan
from d2s_eval.design.protocol import SMALLEST_STAGE
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.wording import counted

GENEROUS = 1.5  # A budget this many times the need is worth a remark.
CLAIMS = {
    "holds": "That must be shown for new raters and new items.",
    "these_raters": "That must be shown on new items for the raters who take part, so it may not hold for others.",
}


def check_stages(draft_plan: DraftPlan, minutes: int | None) -> Iterator[Finding]:
    design, sizes = draft_plan.design, draft_plan.stages
    if not sizes:
        return
    names = get_text_list([f"“{name}”" for name in design.differences], "and")
    each_size = f"{sizes[0]:,}" if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,}"
    yield Finding(
        "note",
        f"The places open in {len(sizes)} stages of {each_size}. The study stops once every pair of systems differs, "
        f"or is equivalent within {design.difference:g}, on {names}. {CLAIMS[design.claim]}",
    )
    if others := [each.name for each in design.compared if each.name not in design.differences]:
        yield Finding("note", f"The study does not wait for {some(others, 'other question')} to be settled.")
    stored = draft_plan.corpus.items.to_write(draft_plan.task)
    if (unasked := [each.name for each in design.primary if each.needs_reference]) and (
        not stored.exclude(reference="").exists()
    ):
        yield Finding(
            "error", f"No item has a reference, so {some(unasked, 'primary question')} cannot be settled."
        )
    if design.recruitment == "personal":
        yield Finding(
            "note",
            "A stage ends when all its places are finished, and a personal link keeps its place. "
            "Release the place of anyone who gives up.",
        )
    papers = {item.paper for item in draft_plan.frame.candidates}
    if (len(papers) if all(papers) else len(draft_plan.frame.candidates)) < FEWEST_TO_GENERALISE:
        yield Finding(
            "error",
            f"No pair can be settled on fewer than {FEWEST_TO_GENERALISE} papers (or items), so stages would save "
            "nothing. Give a number of places instead of a budget.",
        )
    else:
        yield from _cost(draft_plan, minutes)


def _cost(draft_plan: DraftPlan, minutes: int | None) -> Iterator[Finding]:
    from d2s_eval.design import forecast  # Imported here, since SciPy is slow to load.

    design, most = draft_plan.design, draft_plan.most_places

    def cost(places: int) -> str:
        hours = f", {places * minutes / 60:,.1f} hours" if minutes else ""
        return f"{counted(places, 'place')} ({places * design.rounds * design.round_size:,} outputs{hours})"

    text = f"The greatest cost is {cost(most)}."
    if (plan := forecast.power_plan(design, draft_plan.frame)) is None:
        yield Finding("note", f"{text} The planner cannot predict the cost for this type of question.")
        return
    expected = round(most * forecast.expected_cost(design, plan, draft_plan.stages))
    text += f" The expected cost is about that of {cost(expected)}."
    if fixed := forecast.fixed_places_needed(plan):
        ratings = counted(int(plan.ratings_per_item), "rating")
        text += f" A fixed study with {ratings} an output would need {cost(fixed)} for 80% power."
    text += f" This assumes typical noise, and systems that lie about {design.difference:g} apart."
    if len(design.primary) > 1:
        text += f" It is for one question, and waiting for {len(design.primary)} costs more."
    yield Finding("note", text)
    needed = forecast.places_needed(design, plan)
    if needed is None or needed > most:
        remedy = f"about {needed:,} places would" if needed else "no number of raters would, on these items"
        yield Finding(
            "warning",
            "The budget may end with pairs still open. It does not give 80% power for a difference of "
            f"{design.difference:g}; {remedy}.",
        )
    elif most > (enough := max(needed, 2 * SMALLEST_STAGE)) and (
        most > GENEROUS * enough or expected > (fixed or most)
    ):
        yield Finding(
            "note",
            f"A budget of about {enough:,} places would give 80% power. This larger one goes on with close pairs "
            "that would otherwise stay open, and is stricter at its early looks, so it is likely to cost more.",
        )
