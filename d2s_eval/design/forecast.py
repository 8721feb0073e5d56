"""What a study in stages is likely to cost, going by the power planner's assumed variances."""

from functools import lru_cache
from itertools import accumulate

from d2s_eval.design.errors import DesignError
from d2s_eval.design.protocol import Design
from d2s_eval.design.sampling import SamplingFrame
from d2s_eval.design.scales import scale_values
from d2s_eval.design.sizing import USUAL_RATINGS
from d2s_eval.questions import RoundQuestion
from d2s_eval.stats.power import PLANNED, PowerPlan, plan_power
from d2s_eval.stats.sequential.costs import expected_share, mostly_once
from d2s_eval.stats.sequential.rule import REPEATED_SHARE, SPENDING

_plan_power = lru_cache(64)(plan_power)  # It simulates, and a draft's overview asks on every view.


def power_plan(design: Design, frame: SamplingFrame) -> PowerPlan | None:
    """Plan for the first primary question, or return None if the planner has no assumptions for its type."""
    question, systems, items = design.primary[0], len(frame.systems), frame.candidates
    kind = question.type if question.type in PLANNED else question.table.analysed_as
    if design.difference is None or not PLANNED.get(kind) or systems < 2:
        return None
    papers = len({item.paper for item in items}) if all(item.paper for item in items) else len(items)
    is_by_paper = sum(len(pool.groups) for pool in frame.pools) > 1
    try:
        return _plan_power(
            design.difference * _planner_units(question),
            question=kind,
            systems=systems,
            systems_per_round=min(design.round_size, systems),
            papers_per_rater=sum(pool.draws for pool in frame.pools)
            if is_by_paper
            else min(design.rounds, papers),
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
    size = plan.needed if design.ratings_per_item else plan.staged and plan.staged.greatest
    return size.raters if size else None


def expected_cost(design: Design, plan: PowerPlan, sizes: tuple[int, ...]) -> float:
    """Return the share of the budget's reading that these stages are expected to use."""
    layout = plan if design.ratings_per_item else mostly_once(plan, REPEATED_SHARE)
    return expected_share(layout, plan.difference, list(accumulate(sizes)), SPENDING)


def _planner_units(question: RoundQuestion) -> float:
    """Say what one of a question's points is worth to the planner, whose scale has six and whose slider 100."""
    described = question.summary()
    if question.type == "scale":
        values = scale_values(tuple(described["labels"]))
        return 5 / (max(values) - min(values))
    if question.type == "slider":
        return 100 / (described["range"][1] - described["range"][0])
    return 1
