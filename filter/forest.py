"""Fitting the random forest, and predicting papers that it has not seen."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedGroupKFold

from filter.features import FEATURES
from filter.rouge import Floats

Mask = NDArray[np.bool_]

TREES = 200
FOLDS = 5
REPEATS = 5


@dataclass(frozen=True)
class Rows:
    """Examples as numbers."""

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


def fit(rows: Rows, seed: int) -> RandomForestClassifier:
    """Labels are few and noisy, so each tree sees little, and every split must go its feature's way."""
    size = len(rows.labels)
    return RandomForestClassifier(
        n_estimators=TREES,
        max_features=2,
        max_samples=max(size // 4, min(size, 40)),
        min_samples_leaf=max(2, round(0.4 * math.sqrt(size))),
        monotonic_cst=[feature.direction for feature in FEATURES[rows.feature_set].values()],
        random_state=seed,
    ).fit(rows.features, rows.labels)


def fit_and_predict(rows: Rows, features: Floats, seed: int) -> Floats:
    """With few labels, a fold may leave one class to learn from, or nothing."""
    if len(set(rows.labels)) < 2:
        return np.full(len(features), rows.labels.mean() if len(rows.labels) else 0.5)
    return np.asarray(fit(rows, seed).predict_proba(features)[:, 1])


def draw_folds(tested: Rows, seed: int) -> list[list[Mask]]:
    """For each repeat, each fold's lines. A paper is never split, and the folds' class shares are alike."""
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
    """For each repeat, each tested line's probability from a forest of the known rows of other papers."""
    probabilities = np.empty((len(folds), len(tested.labels)))
    for repeat, masks in zip(probabilities, folds, strict=True):
        for held in masks:
            repeat[held] = fit_and_predict(known.without(tested.papers[held]), tested.features[held], seed)
    return probabilities
