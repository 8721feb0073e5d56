"""How many places a study has, how they are split into stages, and how its ratings are spread over the items."""

from dataclasses import replace
from itertools import accumulate, pairwise
from math import ceil

from d2s_eval.design.errors import DesignError
from d2s_eval.design.protocol import SMALLEST_STAGE, Design
from d2s_eval.design.sampling import Repeats, SamplingFrame
from d2s_eval.stats.sequential.rule import REPEATED_RATINGS, REPEATED_SHARE, Rule
from d2s_eval.stats.sequential.rule import SMALLEST_STAGE as SMALLEST_SHARE

USUAL_RATINGS = 3  # Of each item, where none are to spare.
ENOUGH_PLACES = 20  # A corpus has items to spare once three ratings of each would take more raters than this.


def fixed_places(design: Design, frame: SamplingFrame) -> int:
    """Count the places of a study that opens them all at once."""
    if design.places or design.ratings_per_item:
        return design.places or frame.places_for(design.ratings_per_item or 0, design.round_size)
    spread = frame.places_for(1, design.round_size) * (1 + REPEATED_SHARE * (REPEATED_RATINGS - 1))
    wanted = min(frame.places_for(USUAL_RATINGS, design.round_size), max(spread, ENOUGH_PLACES))
    block = _block(design, frame)
    return block * ceil(round(wanted / block, 6))


def with_repeats(design: Design, frame: SamplingFrame) -> SamplingFrame:
    """Repeat a share of the items early, where raters may never get round to all of them a second time."""
    if design.ratings_per_item:
        return replace(frame, repeats=Repeats(1, design.ratings_per_item)) if design.budget else frame
    if design.budget or fixed_places(design, frame) < frame.places_for(1, design.round_size):
        return replace(frame, repeats=Repeats(REPEATED_SHARE, REPEATED_RATINGS))
    return frame


def plan_stages(design: Design, frame: SamplingFrame) -> tuple[int, ...]:
    from d2s_eval.design.forecast import (  # Imported here, since SciPy is slow to load.
        places_needed,
        power_plan,
    )

    plan = power_plan(design, frame)
    return stage_sizes(design, frame, places_needed(design, plan) if plan else None)


def stage_sizes(design: Design, frame: SamplingFrame, needed: int | None) -> tuple[int, ...]:
    """Split the budget into stages. `needed` is the planner's estimate of the places that it takes.

    The stages are equal, unless the budget is above that. Then they start as those of a study of that size, and grow.
    """
    assert design.budget is not None
    block = _block(design, frame)
    total = design.budget // block
    least = max(ceil(SMALLEST_STAGE / block), ceil(total * SMALLEST_SHARE))
    if (count := min(design.stages, total // least)) < 2:
        raise DesignError(
            f"It takes {block} raters to rate all the outputs of an item once, so two stages need a budget of "
            f"{2 * least * block} places."
        )
    first = max(least, min(total, (needed or design.budget) / block) / count)
    growth = (total / (first * count)) ** (1 / (count - 1))
    ends = [0, *(round(first * stage * growth ** (stage - 1)) for stage in range(1, count + 1))]
    return tuple(block * (end - start) for start, end in pairwise(ends))


def places_after_retiring(design: Design, places: int, systems: int, left: int) -> int:
    """Shrink a stage so that each of the `left` systems, of all the `systems`, is rated as often as was planned."""
    shown, shown_now = min(design.round_size, systems), min(design.round_size, left)
    return min(places, ceil(places * shown * left / (systems * shown_now)))


def stopping_rule(design: Design, sizes: tuple[int, ...]) -> Rule:
    return Rule(design.differences, tuple(end / sum(sizes) for end in accumulate(sizes)), design.claim)


def _block(design: Design, frame: SamplingFrame) -> int:
    """Count the places that balance only together: a Latin square's, where a round shows one output."""
    return len(frame.systems) if design.round_size == 1 else 1
