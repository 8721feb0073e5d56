"""Two-sided group-sequential bounds by alpha spending, equal to those of R's rpact.

The statistic's density among the studies that are still running is carried from look to look by numerical
integration (Armitage, McPherson and Rowe, 1969).
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import optimize, special

from d2s_eval.stats.frames import Floats
from d2s_eval.stats.sequential.rule import Spending

_OUT_OF_REACH = 37.0  # The bound of a look that may spend nothing: a normal tail ends here in floating point.
_WIDEST = 10.0  # The density is taken to be zero beyond this many SDs.
_NODES_A_STEP = 2.5  # Nodes for each SD of the smallest step between looks.

SPENT: dict[Spending, Callable[[Floats, float], Floats]] = {
    "linear": lambda share, alpha: alpha * share,
    "pocock": lambda share, alpha: alpha * np.log1p((math.e - 1) * share),
    "obrien_fleming": lambda share, alpha: 4 * special.ndtr(special.ndtri(alpha / 4) / np.sqrt(share)),
}


@lru_cache(maxsize=1024)
def critical_values(looks: tuple[float, ...], alpha: float, spending: Spending) -> tuple[float, ...]:
    """Give each look's bound for |z|, such that a true null crosses any of them with the chance `alpha`."""
    shares = np.array(looks)
    steps = np.sqrt(np.diff(shares, prepend=0))
    allowances = np.diff(SPENT[spending](shares, alpha), prepend=0)
    sums, mass, bounds = np.zeros(1), np.ones(1), []
    for share, step, allowance in zip(shares, steps, allowances, strict=True):
        edge = _edge(sums, mass, step, allowance, _OUT_OF_REACH * math.sqrt(share))
        bounds.append(edge / math.sqrt(share))
        edge = min(edge, _WIDEST * math.sqrt(share))
        nodes, weights = _legendre(16 * math.ceil(2 * edge * _NODES_A_STEP / steps.min() / 16 + 1))
        density = np.exp(-(((edge * nodes[:, None] - sums) / step) ** 2) / 2) @ mass
        sums, mass = edge * nodes, edge * weights * density / (step * math.sqrt(2 * math.pi))
    return tuple(bounds)


def _edge(sums: Floats, mass: Floats, step: float, allowance: float, furthest: float) -> float:
    """Find the size of sum that the running studies exceed, after one more step, with the chance `allowance`."""

    def excess(edge: float) -> float:
        return float(2 * mass @ special.ndtr((sums - edge) / step) - allowance)

    return furthest if excess(furthest) >= 0 else float(optimize.brentq(excess, 0, furthest))


@lru_cache
def _legendre(count: int) -> tuple[Floats, Floats]:
    nodes, weights = special.roots_legendre(count)
    return nodes, weights
