"""Says whether raters or sources are what keeps a pair from holding, and how many more would settle it.

The pair's gap and variances are taken to be as estimated. New raters each rate as much as the present ones, on
the same sources. New sources are each rated as often as the present ones, by the same raters.
"""

import math
from bisect import bisect_left
from collections.abc import Callable

from scipy import special

from d2s_eval.stats.clustered import Spread
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE, MOST_GROWTH
from d2s_eval.stats.pairs import PairErrors
from d2s_eval.stats.schema import Needs, Outcome

POWER = 0.8


def what_would_settle(
    errors: PairErrors, outcome: Outcome, level: float, margin: float | None
) -> Needs | None:
    """Find the smallest study that probably settles a pair, tested at the two-sided `level`."""
    raters, sources = errors.n_raters, errors.n_sources
    # A gap that lies well within the margin is sooner shown to be equivalent than to differ from zero.
    gap = max(abs(errors.estimate), (margin or 0) - abs(errors.estimate))

    def suffices(spread: Spread) -> bool:
        reach = special.stdtrit(spread.df, POWER) - special.stdtrit(spread.df, level / 2)
        return bool(gap >= reach * spread.se)

    def settles(more_raters: int, more_sources: int) -> bool:
        grown = errors.variances.grown(1 + more_raters / raters, 1 + more_sources / sources)
        return suffices(grown.two_way())

    if min(raters, sources) < FEWEST_TO_GENERALISE:
        return _to_begin_testing(errors, suffices)
    if errors.general is None:
        return None
    more_raters = _fewest(lambda more: settles(more, 0), raters)
    more_sources = _fewest(lambda more: settles(0, more), sources)
    # A pair that is shown for one of the two lacks the other. Otherwise the smaller growth decides.
    if more_raters and more_sources and outcome != "these_raters":
        is_dearer = outcome == "these_only" or more_raters / raters > more_sources / sources
        more_raters = None if is_dearer else more_raters
    if more_raters:
        return _needs(more_raters, 0)
    if more_sources:
        return _needs(0, more_sources)
    if more_raters := _fewest(lambda more: settles(more, math.ceil(more * sources / raters)), raters):
        enough = more_raters
        return _needs(more_raters, _fewest(lambda more: settles(enough, more), sources))
    return _needs(None, None)


def _to_begin_testing(errors: PairErrors, suffices: Callable[[Spread], bool]) -> Needs:
    """With under three raters or sources their variance is unknown, so only the least number can be given."""
    more_raters, more_sources = (
        max(0, FEWEST_TO_GENERALISE - n) for n in (errors.n_raters, errors.n_sources)
    )
    if (panel := errors.panel) is None or suffices(panel):
        return _needs(more_raters, more_sources, is_minimum=True)

    def settles(more: int) -> bool:
        growth = 1 + more / errors.n_sources
        return suffices(Spread(panel.se / math.sqrt(growth), (panel.df + 1) * growth - 1))

    return _needs(more_raters, _fewest(settles, errors.n_sources), is_minimum=True)


def _fewest(is_enough: Callable[[int], bool], present: int) -> int | None:
    counts = range(1, (MOST_GROWTH - 1) * present + 1)
    return counts[bisect_left(counts, True, key=is_enough)] if is_enough(counts[-1]) else None


def _needs(raters: int | None, sources: int | None, *, is_minimum: bool = False) -> Needs:
    return {
        "limit": "raters" if sources == 0 else "items" if raters == 0 else "both",
        "more_raters": raters,
        "more_sources": sources,
        "is_minimum": is_minimum,
    }
