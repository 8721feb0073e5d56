"""Agreement between raters: Krippendorff's alpha with an interval, and Fleiss' kappa."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from d2s_eval.stats.frames import (
    Codes,
    Factor,
    Floats,
    Scores,
    cross,
    read_names,
    refuse_repeats,
    require_columns,
)
from d2s_eval.stats.limits import FORMAT
from d2s_eval.stats.results import as_json, library_versions
from d2s_eval.stats.schema import (
    Agreement,
    Alpha,
    AlphaEstimate,
    AnnotatorPair,
    Fleiss,
    LabelsResult,
    Pairwise,
)

RESAMPLES = 1000
MAX_LABELS = 1000
MOST_ANNOTATORS_PAIRED = 30
_MOST_BLOCKS = 500
_FEWEST_ITEMS = 5


def analyze_labels(labels: pd.DataFrame, *, seed: int = 0) -> LabelsResult:
    """Measure agreement on nominal labels, from the columns `annotator`, `item` and `label`.

    Fleiss' kappa needs equally many labels for each item, so it uses the items with the most common number.
    Krippendorff's alpha uses every item with two or more.
    """
    columns = ["annotator", "item", "label"]
    require_columns(labels, columns, "labels")
    annotator, item, label = (read_names(labels, column, "labels") for column in columns)
    refuse_repeats(labels, [annotator, item], "labels", "the annotator has already labelled this item")
    if len(label) > MAX_LABELS:
        raise ValueError(f"There are {len(label):,} different labels; the limit is {MAX_LABELS:,}.")
    per_item = np.bincount(item.codes)
    result: LabelsResult = {
        "kind": "labels",
        "format": FORMAT,
        "n_labels": len(labels),
        "n_items": len(item),
        "n_annotators": len(annotator),
        "label_counts": dict(zip(label.names, np.bincount(label.codes), strict=True)),
        "items_by_number_of_labels": {str(m): n for m, n in enumerate(np.bincount(per_item)) if n},
        "fleiss": _fleiss(item.codes, label.codes),
        "krippendorff": _nominal_alpha(item.codes, item.codes, label.codes, seed),
        "pairwise": _pairwise(annotator, item.codes, label.codes),
        "seed": seed,
        "versions": library_versions("statsmodels"),
    }
    return as_json(result)


def ordinal_alpha(scores: Scores, seed: int) -> Alpha:
    """Compute Krippendorff's alpha with each output as a unit, and the distance between mid-ranks."""
    return _numeric_alpha(scores, "ordinal", seed)


def interval_alpha(scores: Scores, seed: int) -> Alpha:
    """Compute Krippendorff's alpha with each output as a unit, and the distance between scores."""
    return _numeric_alpha(scores, "interval", seed)


def nominal_agreement(rows: Scores, unit: Codes, label: Codes, seed: int) -> Agreement:
    """Measure how often two raters give a unit the same label. Only a rater's first label for a unit counts."""
    first = ~pd.Index(cross(unit, rows.rater.codes)).duplicated()
    item, unit, label = rows.item.codes[first], unit[first], label[first]
    pairs, agreeing = _count_pairs(unit), _count_pairs(cross(unit, label))
    return {
        "krippendorff": _nominal_alpha(item, unit, label, seed),
        "same_answer": agreeing / pairs if pairs else None,
    }


def _count_pairs(codes: Codes) -> int:
    return int((np.bincount(codes)[codes] - 1).sum() // 2)


def _numeric_alpha(scores: Scores, level: str, seed: int) -> Alpha:
    unit = scores.outputs
    pairable = np.bincount(unit)[unit] > 1
    unit, item, values = unit[pairable], scores.item.codes[pairable], pd.Series(scores.value[pairable])
    values = values.rank() if level == "ordinal" else values
    value = (values - values.mean()).to_numpy()
    size = np.bincount(unit)[unit]
    disagreement = (value - np.bincount(unit, value)[unit] / size) ** 2 * size / (size - 1)

    def alpha(block: Codes, weights: Floats) -> Floats:
        n, total, squares, observed = (
            weights @ np.bincount(block, each) for each in (None, value, value**2, disagreement)
        )
        return _one_minus_ratio(observed * (n - 1), n * squares - total**2)

    return {"level": level, "n_units": len(pd.unique(unit)), **_bootstrap(alpha, item, seed)}


def _pairwise(annotator: Factor, item: Codes, label: Codes) -> Pairwise:
    """Count how often two labels of one item are the same: over all such pairs, and for each two annotators."""
    cell = cross(item, label)
    pairs, agreeing = _count_pairs(item), _count_pairs(cell)
    rows: list[AnnotatorPair] = []
    if pairs and len(annotator) <= MOST_ANNOTATORS_PAIRED:
        marks = (
            sparse.csr_array((np.ones(len(item), int), (annotator.codes, codes))) for codes in (item, cell)
        )
        shared, same = ((each @ each.T).toarray() for each in marks)
        rows = [
            {
                "a": annotator.names[a],
                "b": annotator.names[b],
                "n_items": shared[a, b],
                "agreement": same[a, b] / shared[a, b],
            }
            for a, b in zip(*np.nonzero(np.triu(shared, 1)), strict=True)
        ]
    return {"n_pairs": pairs, "agreement": agreeing / pairs if pairs else None, "annotators": rows}


def _nominal_alpha(item: Codes, unit: Codes, label: Codes, seed: int) -> Alpha:
    pairable = np.bincount(unit)[unit] > 1
    item, unit, label = item[pairable], unit[pairable], label[pairable]
    disagreement = 1 - _share_agreeing(unit, label)

    def alpha(block: Codes, weights: Floats) -> Floats:
        counts = np.zeros((weights.shape[1], label.max() + 1))
        np.add.at(counts, (block, label), 1)
        totals = weights @ counts
        n, observed = totals.sum(axis=1), weights @ np.bincount(block, disagreement)
        return _one_minus_ratio(observed * (n - 1), n**2 - (totals**2).sum(axis=1))

    return {"level": "nominal", "n_units": len(pd.unique(unit)), **_bootstrap(alpha, item, seed)}


def _bootstrap(alpha: Callable[[Codes, Floats], Floats], item: Codes, seed: int) -> AlphaEstimate:
    """Resample whole items; many items are dealt at random into blocks, which bounds the work.

    `alpha` takes each value's block, and a row of block weights for each sample.
    """
    result: AlphaEstimate = {"n_values": len(item), "alpha": None, "ci_low": None, "ci_high": None}
    if not len(item):
        return result
    rng = np.random.default_rng(seed)
    items, index = np.unique(item, return_inverse=True)
    blocks = min(len(items), _MOST_BLOCKS)
    block = (rng.permutation(len(items)) % blocks)[index]
    result["alpha"] = estimate = alpha(block, np.ones((1, blocks)))[0]
    if blocks >= _FEWEST_ITEMS and not math.isnan(estimate):
        draws = rng.integers(blocks, size=(RESAMPLES, blocks)) + blocks * np.arange(RESAMPLES)[:, None]
        weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        result["ci_low"], result["ci_high"] = np.nanquantile(alpha(block, weights), [0.025, 0.975])
    return result


def _one_minus_ratio(observed: Floats, expected: Floats) -> Floats:
    return 1 - observed / np.where(expected > 0, expected, np.nan)


def _share_agreeing(item: Codes, label: Codes) -> Floats:
    """Return, for each label, the share of its item's other labels that are the same."""
    cell = cross(item, label)
    return (np.bincount(cell)[cell] - 1) / (np.bincount(item)[item] - 1)


def _fleiss(item: Codes, label: Codes) -> Fleiss:
    # Imported here, since both are slow to load.
    from scipy.stats import contingency
    from statsmodels.stats.inter_rater import fleiss_kappa

    per_item = np.bincount(item)
    if not (per_item > 1).any():
        return {
            "kappa": None,
            "z": None,
            "labels_per_item": None,
            "n_items": 0,
            "n_items_dropped": len(per_item),
        }
    m = int(np.bincount(per_item[per_item > 1]).argmax())
    kept, n = per_item[item] == m, (per_item == m).sum()
    p = np.bincount(label[kept]) / (n * m)
    chance_disagreement = (p * (1 - p)).sum()
    kappa = z = math.nan
    if chance_disagreement:
        kappa = fleiss_kappa(contingency.crosstab(item[kept], label[kept]).count)
        # statsmodels gives no test, so this is Fleiss' standard error under chance agreement.
        skew = (p * (1 - p) * (1 - 2 * p)).sum()
        z = kappa / math.sqrt(2 * (1 - skew / chance_disagreement**2) / (n * m * (m - 1)))
    return {"kappa": kappa, "z": z, "labels_per_item": m, "n_items": n, "n_items_dropped": len(per_item) - n}
