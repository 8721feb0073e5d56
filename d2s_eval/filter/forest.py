"""Fitting the random forest, and predicting papers that it has not seen."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedGroupKFold

from d2s_eval.engine.metrics.pairwise import Floats
from d2s_eval.filter.features import FEATURES
from d2s_eval.filter.trees import Trees

Mask = NDArray[np.bool_]

TREES = 100
SUMS = 50
SHARE_IN_A_SUM = 0.3
LINES_FOR_SINGLE_FEATURES = 400
FOLDS = 5
REPEATS = 5


@dataclass(frozen=True)
class Rows:
    """The features, labels and papers of some examples, as arrays."""

    feature_set: str
    features: Floats
    labels: Mask
    papers: NDArray[np.str_]

    def where(self, chosen: Mask) -> Self:
        return replace(
            self, features=self.features[chosen], labels=self.labels[chosen], papers=self.papers[chosen]
        )

    def without(self, papers: NDArray[np.str_]) -> Self:
        return self.where(~np.isin(self.papers, papers))


@dataclass(frozen=True)
class Forest:
    """A random forest that splits on sums of features, like Breiman's Forest-RC."""

    weights: Floats  # A row for each feature, a column for each sum.
    trees: Trees

    def predict(self, features: Floats) -> Floats:
        return self.trees.predict(features @ self.weights)


def fit(rows: Rows, seed: int) -> Forest:
    """Fit a forest on sums of features, which are steadier than single ones when labels are few and noisy.

    Each sum takes a random set of features, scaled alike and signed so that more means derivable. The
    labels decide which sum to split and where, and no split may give a higher sum a lower probability.
    """
    directions = np.array([feature.direction for feature in FEATURES[rows.feature_set].values()])
    spread = rows.features.std(axis=0).round(9)
    scales = np.divide(directions, spread, out=np.zeros_like(spread), where=spread > 0)
    weights = scales[:, None] * (np.random.default_rng(seed).random((len(scales), SUMS)) < SHARE_IN_A_SUM)
    size = len(rows.labels)
    if size >= LINES_FOR_SINGLE_FEATURES:  # Enough to learn which features matter.
        weights = np.hstack([weights, np.diag(scales)])
    trees = RandomForestClassifier(
        n_estimators=TREES,
        max_features=min(max(2, size // 80), SUMS // 2),  # More labels earn a wider choice.
        max_samples=min(size, max(size // 4, 40), 2000),
        min_samples_leaf=max(2, round(0.4 * math.sqrt(size))),
        monotonic_cst=[1] * weights.shape[1],
        random_state=seed,
    )
    return Forest(weights, Trees.from_fitted(trees.fit(rows.features @ weights, rows.labels)))


def draw_folds(tested: Rows, seed: int) -> list[list[Mask]]:
    """Draw each repeat's folds. A paper is never split, and the folds' class shares are alike."""
    count = min(FOLDS, len(set(tested.papers)))
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=np.random.RandomState(seed))
    places = np.arange(len(tested.labels))
    return [
        [
            np.isin(places, held)
            for _, held in splitter.split(places, tested.labels, tested.papers)
            if len(held)
        ]
        for _ in range(REPEATS)
    ]


def out_of_fold(known: Rows, tested: Rows, folds: list[list[Mask]], seed: int) -> Floats:
    """Predict each tested line in each repeat, with a forest fitted on the known rows of other papers."""
    probabilities = np.empty((len(folds), len(tested.labels)))
    for repeat, masks in zip(probabilities, folds, strict=True):
        for held in masks:
            others = known.without(tested.papers[held])
            repeat[held] = fit(others, seed).predict(tested.features[held]) if len(others.labels) else 0.5
    return probabilities
