"""Finds scores that are far off their scale, such as 99 for "no answer" or a mistyped 55.

The scale is not given, so it is judged from the other scores. Sliders use all of 0 to 100, and penalties such as
MQM's have a long tail: neither holds anything far off.
"""

import re

import pandas as pd

LIKERT_END = 11
SLIDER_END = 100
HIGHEST_USUAL_PENALTY = 50
ENOUGH_SCORES = 20  # With fewer, an unused stretch of the scale means little.
# Survey tools write these for "no answer", and a key that bounces gives some of them.
_CODE = re.compile(r"-?(9|(\d)\2+|9+[5-8])|-[178]")


def far_off(scores: "pd.Series[float]") -> list[float]:
    """Return the values that do not belong among the scores of one dimension."""
    scores = scores.dropna()
    strays = _past_a_gap(scores)
    return sorted({*strays, *_codes(scores[~scores.isin(strays)])})


def _past_a_gap(scores: "pd.Series[float]") -> list[float]:
    """Find a few values that lie further from a usual scale than that scale is long."""
    for end in (LIKERT_END, SLIDER_END):
        is_inside = scores.abs() <= end
        inside, outside = scores[is_inside], scores[~is_inside].unique()
        if not len(outside) or is_inside.mean() < 0.8 or inside.nunique() < 3:
            continue
        if end == LIKERT_END and _is_like_penalties(inside):
            continue
        reach = max(inside.max() - inside.min(), end / 2)
        if all(_distance(value, inside) > reach for value in outside):
            return list(outside)
    return []


def _codes(scores: "pd.Series[float]") -> list[float]:
    codes = [value for value in scores.unique() if _CODE.fullmatch(f"{value:g}")]
    others = scores[~scores.isin(codes)]
    if others.nunique() < 2:
        return []
    # A code among the other scores, or just past them, is a point of their scale.
    return [code for code in codes if _distance(code, others) > 0 and _is_far(code, others)]


def _is_far(code: float, others: "pd.Series[float]") -> bool:
    low, high = others.min(), others.max()
    if abs(code) <= LIKERT_END and len(others) < ENOUGH_SCORES:
        return False
    if (code < 0 <= low and high > 3) or (code > 0 >= high and low < -3):
        return True  # No other score has its sign.
    if max(-low, high) > LIKERT_END:
        least = SLIDER_END
    elif _is_like_penalties(others):
        least = HIGHEST_USUAL_PENALTY
    else:
        least = 0
    return abs(code) > least and _distance(code, others) >= max(high - low, 4)


def _is_like_penalties(scores: "pd.Series[float]") -> bool:
    """Recognise counts or weighted sums of errors: they start from 0, and pile up there or skip values."""
    points = pd.Series(scores.unique()).sort_values()
    if len(points) < 3 or 0 not in (points.min(), points.max()):
        return False
    return bool(scores.mode().iloc[0] == 0 or points.diff().round(6).nunique() > 1)


def _distance(value: float, scores: "pd.Series[float]") -> float:
    return float(max(value - scores.max(), scores.min() - value))
