"""The REML criterion of a model with crossed random intercepts, and its minimum.

Var(y) = s² (I + Σ g_j Z_j Z_j'), where Z_j indicates the levels of term j and g_j is its variance ratio. The
largest factor and its interaction with system are nested, so their part V of this sum has a closed-form
inverse. What is left is one dense matrix over the other terms' levels and the system means.

Where the largest factor is a fixed effect, its ratio is infinite, and V's inverse takes each level's mean away.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse

from d2s_eval.stats.frames import Codes, Floats

ZERO = 1e-10  # Stands for a ratio of 0, so that the gradient can divide by it.
_LARGEST_RATIO = 1e6
_MOST_STEPS = 100

Matrix = Any  # A NumPy or a SciPy sparse array.


class NoConvergence(ArithmeticError):
    pass


@dataclass(frozen=True)
class Point:
    """The model at one set of variance ratios, with the residual variance profiled out."""

    ratios: Floats
    criterion: float
    gradient: Floats
    information: Floats
    residual_variance: float
    means: Floats
    covariance: Floats


class Criterion:
    def __init__(
        self,
        y: Floats,
        system: Codes,
        terms: Mapping[str, Codes],
        absorbed: Mapping[str, Codes],
        *,
        fixed_groups: bool = False,
    ) -> None:
        """Prepare the model's matrices.

        `absorbed` holds the largest factor and then its cells; `terms` may lack either of them.

        With `fixed_groups`, that factor is a fixed effect, and means are relative to the first system's.
        """
        self.y, self.names, self.fixed_groups = y, list(terms), fixed_groups
        self.codes = list(terms.values())
        self.absorbed_names = list(absorbed)
        group, cell = absorbed.values()
        self.pinned = int(fixed_groups)  # Systems whose mean is zero by definition.
        self.systems = int(system.max()) + 1 - self.pinned
        self.residual_df = len(y) - self.systems - (int(group.max()) + 1) * fixed_groups
        self.group_of_cell = np.zeros(cell.max() + 1, np.intp)
        self.group_of_cell[cell] = group
        self.cell, self.cell_sizes = cell, np.bincount(cell)
        self.sum_cells, self.sum_groups = indicator(cell).T.tocsr(), indicator(self.group_of_cell).T.tocsr()

        kept = [j for j, name in enumerate(terms) if name not in absorbed]
        blocks = [indicator(self.codes[j]) for j in kept]
        self.term_of_column = np.repeat(np.array(kept, np.intp), [block.shape[1] for block in blocks])
        self.design = sparse.hstack([*blocks, indicator(system)[:, self.pinned :]], format="csr")
        self.design_t = self.design.T.tocsr()
        self.design_gram = (self.design_t @ self.design).toarray()
        by_cell = self.sum_cells @ self.design
        size = math.prod(by_cell.shape)
        # Dense products win on small studies, and where most raters saw most items.
        self.by_cell = by_cell.toarray() if size < 100_000 or size < 20 * by_cell.nnz else by_cell

    def __call__(self, ratios: Floats) -> Point:
        ratio = dict(zip(self.names, ratios, strict=True))
        group_ratio, cell_ratio = (ratio.get(name, 0.0) for name in self.absorbed_names)
        cell_shrink = 1 / (1 + cell_ratio * self.cell_sizes)
        cell_weight = self.cell_sizes * cell_shrink
        group_weight = self.sum_groups @ cell_weight
        group_shrink = 1 / (group_weight if self.fixed_groups else 1 + group_ratio * group_weight)
        group_gain = group_shrink if self.fixed_groups else group_ratio * group_shrink

        def solve_v(columns: Floats) -> Floats:
            cells = _scale(self.sum_cells @ columns, cell_shrink)
            groups = _scale(self.sum_groups @ cells, group_gain)
            explained = cell_ratio * cells + _scale(groups[self.group_of_cell], cell_shrink)
            return np.asarray(columns - explained[self.cell])

        by_cell = _scale(self.by_cell, cell_shrink)
        by_group = self.sum_groups @ by_cell
        gram = self.design_gram - _gram(_scale(self.by_cell, np.sqrt(cell_ratio * cell_shrink)))
        gram -= _gram(_scale(by_group, np.sqrt(group_gain)))
        inverse, log_determinant = _penalised_inverse(gram, ratios[self.term_of_column])
        log_determinant -= np.log(cell_shrink).sum() + np.log(group_shrink).sum()

        def project(columns: Floats) -> tuple[Floats, Floats]:
            effects = inverse @ (self.design_t @ solve_v(columns))
            return solve_v(columns - self.design @ effects), effects

        residuals, effects = (column[:, 0] for column in project(self.y[:, None]))
        sum_of_squares = float(self.y @ residuals)
        if not sum_of_squares > 0:
            raise NoConvergence
        variance = sum_of_squares / self.residual_df

        # tr(Z' P Z) for each term, where P is the matrix that `project` applies.
        leverage = np.einsum("ij,ij->i", inverse, gram)[: -self.systems]
        traces = np.bincount(self.term_of_column, leverage, minlength=len(ratios)) / ratios
        cell_gain = cell_weight * group_gain[self.group_of_cell]
        by_cell = by_cell - _scale(by_group[self.group_of_cell], cell_gain)
        absorbed_traces = (
            group_weight @ group_shrink - _trace(_scale(by_group, group_shrink), inverse),
            cell_weight @ (1 - cell_gain) - _trace(by_cell, inverse),
        )
        for name, trace in zip(self.absorbed_names, absorbed_traces, strict=True):
            if name in ratio:
                traces[self.names.index(name)] = trace

        working = np.array([np.bincount(codes, residuals)[codes] for codes in self.codes], float).T
        squares = residuals @ working
        information = working.T @ project(working)[0] - np.outer(squares, squares) / sum_of_squares
        return Point(
            ratios=ratios,
            criterion=log_determinant + self.residual_df * (1 + math.log(2 * math.pi * variance)),
            gradient=traces - squares / variance,
            information=information / variance,
            residual_variance=variance,
            means=np.pad(effects[-self.systems :], (self.pinned, 0)),
            covariance=variance * np.pad(inverse[-self.systems :, -self.systems :], (self.pinned, 0)),
        )

    def minimum(self, start: Floats | None = None) -> Point:
        """Minimise by Newton's method on the average information, keeping every ratio at or above zero."""
        point = self(np.full(len(self.names), 0.2) if start is None else start)
        curvature = point.information
        for _ in range(_MOST_STEPS):
            step = _bounded_step(point, curvature)
            if -point.gradient @ step < 1e-9:
                return point
            while (trial := self(point.ratios + step)).criterion > point.criterion + 1e-9:
                step /= 3
            if trial.ratios.max() > _LARGEST_RATIO:
                break
            curvature = trial.information
            if point.criterion - trial.criterion < 1:
                curvature = _secant_update(curvature, step, trial.gradient - point.gradient)
            point = trial
        raise NoConvergence


def indicator(codes: Codes) -> Matrix:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def _scale(matrix: Matrix, by_row: Floats) -> Matrix:
    if not sparse.issparse(matrix):
        return matrix * by_row[:, None]
    data = matrix.data * np.repeat(by_row, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _gram(matrix: Matrix) -> Floats:
    product = matrix.T @ matrix
    return np.asarray(product.toarray().T if sparse.issparse(product) else product)


def _trace(matrix: Matrix, inverse: Floats) -> float:
    return float(np.vdot(_gram(matrix), inverse))


def _penalised_inverse(gram: Floats, ratios: Floats) -> tuple[Floats, float]:
    """Invert `gram` plus 1/ratio on the diagonal of its random columns; give REML's log determinant too."""
    matrix, random = gram.copy(), np.arange(len(ratios))
    matrix[random, random] += 1 / ratios
    factor, failed = linalg.lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise NoConvergence
    log_determinant = 2 * np.log(factor.diagonal()).sum() + np.log(ratios).sum()
    half, _ = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = np.add(half, half.T, order="C")
    np.fill_diagonal(inverse, half.diagonal())
    return inverse, log_determinant


def _bounded_step(point: Point, curvature: Floats) -> Floats:
    """Minimise the quadratic model over non-negative ratios."""
    unit = point.ratios + 0.01  # Keeps the problem well scaled when ratios differ by orders of magnitude.
    values, vectors = np.linalg.eigh(curvature * np.outer(unit, unit))
    roots = np.sqrt(np.maximum(values, 1e-6))
    root = roots[:, None] * vectors.T
    target = root @ ((point.ratios - ZERO) / unit) - vectors.T @ (point.gradient * unit) / roots
    step = optimize.nnls(root, target)[0] * unit + ZERO - point.ratios
    return np.asarray(step / max(1, (step / (10 * point.ratios + 1)).max()))


def _secant_update(curvature: Floats, step: Floats, change: Floats) -> Floats:
    """Apply one BFGS correction, since with few papers or raters the average information converges slowly."""
    predicted = curvature @ step
    if min(change @ step, predicted @ step) <= 0:
        return curvature
    return (
        curvature
        + np.outer(change, change) / (change @ step)
        - np.outer(predicted, predicted) / (predicted @ step)
    )
