"""Turns the cells of score columns into numbers: as written, or from a scale's words, or from yes and no."""

import math
import re
from collections.abc import Collection, Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import as_number, certain_decimal_mark, doubtful_mark, is_percentage, plain
from d2s_eval.readers.ratings.cells import YES_OR_NO, answers_in, is_missing
from d2s_eval.readers.ratings.sheet import Sheet, first_row

LIST_THE_WORDS = Advice("if the scores are words, list them all, lowest first,", "scale")

_STEPS = {
    "strongly disagree": -3,
    "disagree": -2,
    "somewhat disagree": -1,
    "slightly disagree": -1,
    "neither agree nor disagree": 0,
    "neither disagree nor agree": 0,
    "neutral": 0,
    "undecided": 0,
    "somewhat agree": 1,
    "slightly agree": 1,
    "agree": 2,
    "strongly agree": 3,
}
_AGREEMENT_SCALES = (
    (-3, -2, 2, 3),
    (-3, -2, 0, 2, 3),
    (-3, -1, 0, 1, 3),
    (-3, -2, -1, 1, 2, 3),
    (-3, -2, -1, 0, 1, 2, 3),
)


def is_yes_or_no(scale: Sequence[str]) -> bool:
    return [YES_OR_NO.get(plain(word)) for word in scale] == [False, True]


def holds_scores(cells: "pd.Series[str]", scale: Collection[str]) -> bool:
    """Tell a column of scores, even one with words such as "skip" in most cells, from one of text."""
    words = {*_STEPS, *map(plain, scale)}
    scores, others = 0, []
    for cell, count in cells.value_counts().items():
        if plain(str(cell)) in words or as_number(str(cell)) is not None:
            scores += count
        elif not is_missing(str(cell)):
            others.append(count)
    return scores > 0 and (3 * scores >= sum(others) or len(others) <= 3)


def numeric_scale(scale: Sequence[str]) -> list[float]:
    """Return the numbers of a scale that is given as rising numbers, and none for any other."""
    numbers = [float(word) for word in scale if re.fullmatch(r"\s*[+-]?\d+(\.\d+)?\s*", word)]
    return numbers if len(numbers) == len(scale) > 1 and numbers == sorted(set(numbers)) else []


def read_scores(sheet: Sheet, columns: Sequence[str]) -> tuple[pd.DataFrame, tuple[str, ...] | None]:
    """Return the columns as floats, and the scale's words if they are known. No score is NaN, and yes is 1."""
    cells = pd.DataFrame({column: answers_in(sheet, column) for column in columns})
    distinct = list(pd.unique(cells.to_numpy().ravel()))
    scale = sheet.options.scale
    if numeric_scale(scale) or is_yes_or_no(scale):
        words = None
    elif scale:
        words = tuple(word.strip() for word in scale)
    else:
        words = _agreement_scale(sheet, distinct)
    points = {plain(word): point for point, word in enumerate(words or (), 1)}
    if words and (len(points) < max(2, len(words)) or "" in points):
        raise sheet.refusal("a scale must list two or more different words, lowest first")
    marks = set(map(certain_decimal_mark, distinct)) - {""}
    has_percentages = any(map(is_percentage, distinct))

    def value(cell: str) -> float:
        if plain(cell) in points:
            return points[plain(cell)]
        if is_missing(cell):
            return math.nan
        if plain(cell) in YES_OR_NO:
            return YES_OR_NO[plain(cell)]
        number = as_number(cell)
        advice = [Advice("if it means no answer, declare it", "missing", cell.strip())]
        if words and number not in points.values():
            cause = f"is not on the scale {', '.join(words)} (1 to {len(words)})"
            advice.append(Advice("or give the whole scale", "scale"))
        elif number is None:
            cause = "is not a number"
            advice.append(LIST_THE_WORDS)
        elif (mark := doubtful_mark(cell)) and mark not in (marks or {"."}):
            if any(certain_decimal_mark(other) and mark in other for other in distinct):
                return as_number(cell, decimal_mark=min(marks)) or 0.0  # Another cell has both marks.
            cause = f"could have a decimal {'comma' if mark == ',' else 'point'} or a thousands separator"
            cause += "; write all the scores alike, with a decimal point and no separator"
            advice = []
        elif (
            has_percentages and not is_percentage(cell) and 0 < abs(number) <= 1 and _mixes_signs(cells, cell)
        ):
            cause, advice = "may be a share, among percentages; write all the scores alike", []
        else:
            return number or 0.0
        found = cells == cell
        row = first_row(found.any(axis=1))
        raise sheet.refusal(
            f"the score {cell!r} in column {found.loc[row].idxmax()!r} {cause}", row, advice=advice
        )

    values = {cell: value(cell) for cell in distinct}
    if has_percentages:
        sheet.notes.append("Percentages were read as points, so 85% is 85.")
    return pd.DataFrame({column: cells[column].map(values).astype(float) for column in columns}), words


def _mixes_signs(cells: pd.DataFrame, cell: str) -> bool:
    """Tell whether a column that holds this cell also holds percentages."""
    return any(own.eq(cell).any() and own.str.contains("%").any() for _, own in cells.items())


def _agreement_scale(sheet: Sheet, cells: Collection[str]) -> tuple[str, ...] | None:
    """Find the standard scale whose inner points all occur, so that the spacing of the words is certain."""
    words = {word for cell in cells if (word := plain(cell)) in _STEPS}
    if not words:
        return None
    seen = {_STEPS[word]: word for word in words}
    for steps in _AGREEMENT_SCALES:
        if len(seen) == len(words) and set(steps[1:-1]) <= seen.keys() <= set(steps):
            named = {-3: "strongly disagree", 3: "strongly agree"} | seen
            return tuple(named[step].capitalize() for step in steps)
    listed = ", ".join(sorted(words, key=lambda word: (_STEPS[word], word)))
    raise sheet.refusal(f"the scores ({listed}) fit no single known scale", advice=[LIST_THE_WORDS])
