"""Decision trees as plain arrays, which predict as scikit-learn's do and outlast its releases."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from d2s_eval.engine.metrics.pairwise import Floats

Integers = NDArray[np.int64]

LEAF = -1  # A leaf has this in place of a child.
ROWS_AT_ONCE = 128  # Few enough for the walk to stay in the processor's cache.


@dataclass(frozen=True)
class Trees:
    """A forest's nodes, stored tree after tree. Each tree numbers its own nodes from 0, its root."""

    sizes: Integers  # Each tree's number of nodes. The other arrays have an entry for each node.
    left: Integers  # The child for a value that is at most the threshold.
    right: Integers
    column: Integers
    threshold: Floats
    probability: Floats

    @classmethod
    def from_fitted(cls, forest: Any) -> Self:
        """Copy a `RandomForestClassifier` that was fitted on Booleans, through its public attributes."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        return cls(
            sizes=np.array([tree.node_count for tree in trees]),
            left=np.concatenate([tree.children_left for tree in trees]),
            right=np.concatenate([tree.children_right for tree in trees]),
            column=np.concatenate([tree.feature for tree in trees]),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            # With few labels, a fold may leave only one class to learn from.
            probability=np.concatenate([tree.value[:, 0] for tree in trees]) @ forest.classes_,
        )

    def check(self, columns: int) -> None:
        """Raise a ValueError unless these are trees that give a probability for any row of that width."""
        integers, floats = (self.left, self.right, self.column), (self.threshold, self.probability)
        if any(each.dtype != np.int64 for each in (self.sizes, *integers)):
            raise ValueError("its nodes are not numbered by integers")
        if self.sizes.ndim != 1 or not len(self.sizes) or self.sizes.min() < 1:
            raise ValueError("it has no trees, or an empty one")
        if any(each.shape != (sum(self.sizes.tolist()),) for each in (*integers, *floats)):
            raise ValueError("its arrays differ in length")

        splits = np.flatnonzero(self.left != LEAF)
        starts, sizes = self._roots.repeat(self.sizes)[splits], self.sizes.repeat(self.sizes)[splits]
        children = np.stack([self.left[splits], self.right[splits]])
        # A child that always comes after its parent rules out cycles.
        if ((children <= splits - starts) | (children >= sizes)).any():
            raise ValueError("a node's child is outside its tree, or does not come after it")
        parents = np.bincount(np.append(children + starts, self._roots), minlength=len(self.left))
        if (parents != 1).any():
            raise ValueError("a node has no parent, or two")
        if ((self.column[splits] < 0) | (self.column[splits] >= columns)).any():
            raise ValueError("a node splits on a column that does not exist")
        if not np.isfinite(self.threshold).all() or not (abs(self.probability - 0.5) <= 0.5).all():
            raise ValueError("a threshold or a probability is out of range")

    def predict(self, rows: Floats) -> Floats:
        """Return each row's mean probability, equal to `predict_proba`'s to the last bit."""
        rows = rows.astype(np.float32).astype(np.float64)  # scikit-learn rounds features to float32.
        if not np.isfinite(rows).all():
            raise ValueError("A line has a feature that is not a finite number.")
        by_tree = np.empty((len(self.sizes), len(rows)))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            by_tree[:, part] = self.probability.take(self._leaves(rows[part]))
        # scikit-learn adds tree by tree, and NumPy's `mean` may add in another order.
        return np.asarray(sum(by_tree) / len(by_tree))

    def _leaves(self, rows: Floats) -> Integers:
        """Walk every row down every tree at once, a level at a time. A leaf reads any column, and stays put."""
        roots, starts = self._roots[:, None], np.arange(len(rows)) * rows.shape[1]
        values = rows.T.take(self.column[self._roots], axis=0, mode="clip")  # At the roots, whole columns do.
        nodes = self._step(roots, values)
        for trees in self._levels[1:]:
            here = nodes[trees]
            nodes[trees] = self._step(here, rows.take(self.column.take(here) + starts, mode="clip"))
        return nodes

    def _step(self, nodes: Integers, values: Floats) -> Integers:
        return np.asarray(self._children.take(2 * nodes + (values > self.threshold.take(nodes))))

    @cached_property
    def _roots(self) -> Integers:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @cached_property
    def _children(self) -> Integers:
        """Give each node its two children's places in the arrays. A leaf leads to itself."""
        children = np.stack([self.left, self.right]) + self._roots.repeat(self.sizes)
        return np.ascontiguousarray(np.where(self.left == LEAF, np.arange(len(self.left)), children).T)

    @cached_property
    def _levels(self) -> list[Integers]:
        """List, for each depth, the trees that have a split there."""
        owners = np.arange(len(self.sizes)).repeat(self.sizes)
        levels, nodes = [], self._roots
        while len(splits := nodes[self.left[nodes] != LEAF]):
            levels.append(np.unique(owners[splits]))
            nodes = self._children[splits].ravel()
        return levels
