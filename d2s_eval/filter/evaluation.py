"""Measuring a filter on lines that were drawn at random, from papers that it has not seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score, roc_curve

from d2s_eval.engine.metrics.pairwise import Floats
from d2s_eval.filter.examples import THRESHOLD
from d2s_eval.filter.features import FEATURES
from d2s_eval.filter.forest import FOLDS, Forest, Mask, Rows, draw_folds, fit, out_of_fold

Data = dict[str, Any]

PROTOCOL_ROWS = 50
RESAMPLES = 1000
CALIBRATION_BINS = 5
LEARNING_SHARES = (0.25, 0.5, 0.75, 1)
SHUFFLED_LINES = 4000


def evaluate(rows: Rows, random: Mask, seed: int) -> Data:
    """Cross-validate. The folds depend on the labels, papers and seed alone, so every feature set gets the same."""
    tested = rows.where(random)
    probabilities = out_of_fold(rows, tested, draw_folds(tested, seed), seed)
    return {
        "paper_protocol": _paper_protocol(rows, random, seed),
        "cross_validated": _with_intervals(tested, probabilities, seed),
        "roc": _roc(tested.labels, probabilities),
        "calibration": _calibration(tested.labels, probabilities.mean(axis=0)),
    }


def learning_curve(rows: Rows, random: Mask, seed: int) -> list[Data]:
    """Measure the AUC in the first repeat's folds, learning from ever more of the other papers."""
    tested = rows.where(random)
    folds = draw_folds(tested, seed)[0]
    order = np.random.default_rng(seed).permutation(np.unique(rows.papers))
    points = []
    for share in LEARNING_SHARES:
        probabilities, sizes = np.empty(len(tested.labels)), []
        for held in folds:
            others = order[~np.isin(order, tested.papers[held])]
            known = rows.where(np.isin(rows.papers, others[: max(1, round(share * len(others)))]))
            probabilities[held] = fit(known, seed).predict(tested.features[held])
            sizes.append(len(known.labels))
        points.append({"lines": round(np.mean(sizes)), "auc": roc_auc_score(tested.labels, probabilities)})
    return points


def importance(forest: Forest, rows: Rows, seed: int) -> list[Data]:
    """Measure how far a line's probability moves, on average, when one feature takes another line's value."""
    generator, features = np.random.default_rng(seed), FEATURES[rows.feature_set]
    intact = generator.choice(rows.features, SHUFFLED_LINES)
    before, moves = forest.predict(intact), {}
    for column, name in enumerate(features):
        shuffled = intact.copy()
        generator.shuffle(shuffled[:, column])
        moves[name] = np.abs(forest.predict(shuffled) - before).mean()
    return [
        {"feature": name, "description": features[name].description, "importance": moves[name]}
        for name in sorted(moves, key=lambda name: -moves[name])
    ]


def _paper_protocol(rows: Rows, random: Mask, seed: int) -> Data:
    first = np.arange(len(random)) < PROTOCOL_ROWS
    tested = rows.where(random & ~first)
    sizes = {"n_train": first.sum(), "n_test": len(tested.labels)}
    if not len(tested.labels):
        return {"accuracy": None, "always_no_accuracy": None, **sizes}
    kept = fit(rows.where(first), seed).predict(tested.features) >= THRESHOLD
    return {
        "accuracy": np.mean(kept == tested.labels),
        "always_no_accuracy": np.mean(~tested.labels),
        **sizes,
    }


def _with_intervals(tested: Rows, probabilities: Floats, seed: int) -> Data:
    """Average each measure over the repeats, with 95% intervals from resampling whole papers."""
    labels = tested.labels
    names, paper = np.unique(tested.papers, return_inverse=True)
    ranks = [np.unique(repeat, return_inverse=True)[1] for repeat in probabilities]
    correct = ((probabilities >= THRESHOLD) == labels).mean(axis=0)

    def measure(weights: NDArray[np.int64]) -> list[float]:
        aucs = []
        for rank in ranks:
            yes, no = np.bincount(rank, weights * labels), np.bincount(rank, weights * ~labels)
            aucs.append(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))
        return [np.mean(aucs), np.average(correct, weights=weights), np.average(~labels, weights=weights)]

    generator = np.random.default_rng(seed)
    draws = (
        generator.multinomial(len(names), [1 / len(names)] * len(names))[paper] for _ in range(RESAMPLES)
    )
    resampled = [measure(weights) for weights in draws if 0 < weights @ labels < weights.sum()]
    result: Data = {"folds": min(FOLDS, len(names)), "repeats": len(probabilities)}
    for name, value, interval in zip(
        ("auc", "accuracy", "always_no_accuracy"),
        measure(np.ones_like(paper)),
        np.percentile(resampled, [2.5, 97.5], axis=0).T,
        strict=True,
    ):
        result |= {name: value, f"{name}_ci": interval}
    return result


def _roc(labels: Mask, probabilities: Floats) -> Data:
    """Average the repeats' ROC curves vertically."""
    grid = np.linspace(0, 1, 101)
    heights = np.mean([np.interp(grid, *roc_curve(labels, repeat)[:2]) for repeat in probabilities], axis=0)
    return {"false_positive_rate": np.r_[0, grid].round(2), "true_positive_rate": np.r_[0, heights].round(4)}


def _calibration(labels: Mask, probabilities: Floats) -> list[Data]:
    """Put the lines in bins of about equal size. Equal probabilities share a bin."""
    edges = np.quantile(probabilities, np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS)
    bins = np.searchsorted(edges, probabilities)
    return [
        {"predicted": probabilities[chosen].mean(), "observed": labels[chosen].mean(), "lines": chosen.sum()}
        for chosen in (bins == number for number in np.unique(bins))
    ]
