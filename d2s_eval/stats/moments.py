"""Variance components by the method of moments, for the planner, where no mixed model gives them."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import optimize

from d2s_eval.stats.frames import Codes, Floats, Scores, cross


def pairs_sharing(*codes: Codes) -> int:
    """Count the ordered pairs of rows that have all these codes in common."""
    return int((np.bincount(cross(*codes)) ** 2).sum()) - len(codes[0])


def products_within(cells: Codes, residual: Floats) -> float:
    """Sum the products of the residuals, over the ordered pairs of rows in each cell."""
    return float((np.bincount(cells, residual) ** 2).sum() - residual @ residual)


def moment_variances(scores: Scores, terms: dict[str, Codes]) -> dict[str, float]:
    """Split the scores' variance among `terms` and the residual, in time that grows linearly with the ratings.

    Two ratings covary by each term that they share. The terms must group the ratings in different ways.
    """
    system, cells = scores.system.codes, list(terms.values())
    residual = scores.value - (np.bincount(system, scores.value) / np.bincount(system))[system]
    shared = np.zeros((len(cells), len(cells)))
    for one, other in combinations_with_replacement(range(len(cells)), 2):
        shared[one, other] = shared[other, one] = pairs_sharing(cells[one], cells[other])
    products, sizes = np.array([products_within(each, residual) for each in cells]), shared.diagonal()
    found = optimize.nnls(shared / sizes[:, None], products / sizes)[0]
    rest = max(0.0, float((residual**2).mean() - found.sum()))
    return {**dict(zip(terms, found.tolist(), strict=True)), "Residual": rest}
