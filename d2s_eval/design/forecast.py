"""What a study in stages is likely to cost, going by the power planner's assumed variances."""

from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from d2s_eval.design.differences import widest_difference
from d2s_eval.design.errors import DesignError
from d2s_eval.design.protocol import Design
from d2s_eval.design.sampling import SamplingFrame
from d2s_eval.design.sizing import USUAL_RATINGS
from d2s_eval.questions import RoundQuestion
from d2s_eval.stats.power import ASSUMED_WIDTHS, PLANNED, PowerPlan, plan_power
from d2s_eval.stats.sequential.costs import expected_share, mostly_once
from d2s_eval.stats.sequential.layout import MAX_RATERS
from d2s_eval.stats.sequential.rule import REPEATED_SHARE, SPENDING

_plan_power = lru_cache(64)(plan_power)  # It simulates, and a draft's overview asks on every view.


def power_plan(design: Design, frame: SamplingFrame) -> PowerPlan | None:
    """Plan for the first primary question, or return None if the planner has no assumptions for its type."""
    question, systems, items = design.primary[0], len(frame.systems), frame.candidates
    kind = question.type if question.type in PLANNED else question.table.analysed_as
    if design.difference is None or not (assumed := PLANNED.get(kind)) or systems < 2:
        return None
    papers = len({item.paper for item in items}) if all(item.paper for item in items) else len(items)
    is_by_paper = sum(len(pool.groups) for pool in frame.pools) > 1
    drawn = sum(pool.draws for pool in frame.pools) if is_by_paper else min(design.rounds, papers)
    panel, variances = None, None
    if design.claim == "these_raters":
        # The panel is everyone who takes a place. A rater's taste is then noise, once for each of their papers.
        panel = MAX_RATERS
        variances = replace(assumed, rater_system=assumed.rater_system * design.rounds / drawn)
    try:
        return _plan_power(
            design.difference * _planner_units(question),
            question=kind,
            systems=systems,
            systems_per_round=min(design.round_size, systems),
            variances=variances,
            panel=panel,
            papers_per_rater=drawn,
            items_per_rater=design.rounds,
            ratings_per_item=design.ratings_per_item or USUAL_RATINGS,
            max_papers=papers,
            max_items=len(items),
            stages=design.stages,
        )
    except ValueError as error:
        raise DesignError(str(error)) from None


def places_needed(design: Design, plan: PowerPlan) -> int | None:
    """Count the places that give 80% power, or return None if no number does."""
    if design.ratings_per_item:
        return fixed_places_needed(plan)
    return plan.staged.ends[-1] if plan.staged else None


def fixed_places_needed(plan: PowerPlan) -> int | None:
    return (
        plan.needed.outputs_read // (plan.items_per_rater * plan.systems_per_round) if plan.needed else None
    )


def expected_cost(design: Design, plan: PowerPlan, sizes: tuple[int, ...]) -> float:
    """Return the share of the budget's reading that these stages are expected to use."""
    layout = plan if design.ratings_per_item else mostly_once(plan, REPEATED_SHARE)
    return expected_share(layout, plan.difference, list(accumulate(sizes)), SPENDING)


def _planner_units(question: RoundQuestion) -> float:
    """Say what one of a question's points is worth to the planner, whose scale has six and whose slider 100."""
    width = ASSUMED_WIDTHS.get(question.type)
    return width / widest_difference(question) if width else 1
