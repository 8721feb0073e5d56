"""What a study in stages is likely to cost, going by the power planner's assumed variances."""

from itertools import accumulate
from typing import Any

from d2s_eval.design.protocol import Design
from d2s_eval.design.sampling import SamplingFrame
from d2s_eval.design.scales import scale_values
from d2s_eval.stats.power import PLANNED, plan_power
from d2s_eval.stats.sequential.costs import expected_share
from d2s_eval.stats.sequential.layout import Layout
from d2s_eval.stats.sequential.rule import Rule


def places_needed(design: Design, frame: SamplingFrame, ratings_per_item: int | None = None) -> int | None:
    """Count the places that give a fixed study 80% power, or return None where the planner cannot say."""
    if (asked := _asked(design, frame)) is None:
        return None
    difference, layout = asked
    plan = plan_power(difference, ratings_per_item=ratings_per_item or design.ratings_per_item or 1, **layout)
    return plan.needed.raters if plan.needed else None


def expected_cost(design: Design, frame: SamplingFrame, sizes: tuple[int, ...]) -> float | None:
    """Return the share of the budget's reading that these stages are expected to use."""
    if (asked := _asked(design, frame)) is None:
        return None
    assert frame.repeats is not None
    difference, layout = asked
    ratings = 1 + frame.repeats.share * (frame.repeats.times - 1)
    whole = Layout(variances=PLANNED[layout["question"]], ratings_per_item=ratings, panel=None, **layout)
    return expected_share(whole, difference, list(accumulate(sizes)), Rule.spending)


def _asked(design: Design, frame: SamplingFrame) -> tuple[float, dict[str, Any]] | None:
    """Put the design in the planner's terms. Its scale has six points, and its slider runs from 0 to 100."""
    question, systems = design.primary[0], len(frame.systems)
    if design.difference is None or question.type not in PLANNED or systems < 2:
        return None
    described = question.summary()
    if question.type == "scale":
        values = scale_values(tuple(described["labels"]))
        difference = design.difference * 5 / (max(values) - min(values))
    elif question.type == "slider":
        difference = design.difference * 100 / (described["range"][1] - described["range"][0])
    else:
        difference = design.difference
    groups = sum(len(pool.groups) for pool in frame.pools)
    items = frame.candidates
    papers = len({item.paper for item in items}) if all(item.paper for item in items) else len(items)
    per_rater = sum(pool.draws for pool in frame.pools) if groups > 1 else min(design.rounds, papers)
    return difference, {
        "question": question.type,
        "systems": systems,
        "systems_per_round": min(design.round_size, systems),
        "papers_per_rater": per_rater,
        "items_per_rater": design.rounds,
        "minutes_per_round": 1,
        "max_papers": papers,
        "max_items": len(items),
    }
