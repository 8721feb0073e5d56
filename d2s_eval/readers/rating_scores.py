"""Turns the cells of score columns into numbers: plain, with a decimal comma, or in a scale's words."""

import math
import re
from collections.abc import Collection, Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.tables import Table

_NARROW = {0xFF01 + offset: ord("!") + offset for offset in range(94)}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "\\n"}
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)(e(-\d+|\+?0*[0-2]|\+?0))?")
# Survey tools write "5 - Agree", "5 (agree)" or "Agree (5)".
_NUMBER_AND_WORDS = re.compile(r"(-?\d{1,2}) ?[-–=:.)(] ?[^\W\d]\D*|[^\W\d]\D*\((-?\d{1,2})\)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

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


def first_row(found: "pd.Series[bool]") -> int:
    return int(found.index.to_numpy()[found.argmax()])


def is_missing(cell: str) -> bool:
    return plain(cell) in _MISSING


def blank_codes(cells: "pd.Series[str]", codes: Collection[str]) -> "pd.Series[str]":
    """Empty the cells that hold one of the codes or words that were declared to mean no answer."""
    words = set(map(plain, codes))
    numbers = set(map(as_number, codes)) - {None}
    found = (
        [cell for cell in cells.unique() if plain(cell) in words or as_number(cell) in numbers]
        if codes
        else []
    )
    return cells.mask(cells.isin(found), "")


def holds_scores(cells: "pd.Series[str]", scale: Sequence[str] | None) -> bool:
    """Tell a column of scores, even one with words such as "skip" in most cells, from one of text."""
    words = {*_STEPS, *map(plain, scale or ())}
    scores, others = 0, []
    for cell, count in cells.value_counts().items():
        if plain(str(cell)) in words or as_number(str(cell)) is not None:
            scores += count
        elif not is_missing(str(cell)):
            others.append(count)
    return scores > 0 and (3 * scores >= sum(others) or len(others) <= 3)


def numeric_scale(scale: Sequence[str] | None) -> list[float]:
    """Return the numbers of a scale that is given as rising numbers, and none for any other."""
    numbers = [float(word) for word in scale or () if re.fullmatch(r"\s*[+-]?\d+(\.\d+)?\s*", word)]
    return numbers if len(numbers) == len(scale or ()) > 1 and numbers == sorted(set(numbers)) else []


def as_number(cell: str) -> float | None:
    text = plain(cell).removeprefix("'").replace("−", "-")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    worded = _NUMBER_AND_WORDS.fullmatch(text)
    return float(worded[1] or worded[2]) if worded else None


def read_scores(
    table: Table, columns: Sequence[str], scale: Sequence[str] | None
) -> tuple[pd.DataFrame, tuple[str, ...] | None]:
    """Return the columns as floats, with NaN for a missing score, and the scale's words if they are known."""
    cells = table.rows[list(columns)]
    distinct = list(pd.unique(cells.to_numpy().ravel()))
    if numeric_scale(scale):
        words = None
    elif scale:
        words = tuple(word.strip() for word in scale)
    else:
        words = _agreement_scale(table, distinct)
    points = {plain(word): point for point, word in enumerate(words or (), 1)}
    if words and (len(points) < max(2, len(words)) or "" in points):
        raise InputError(table.name, "a scale must list two or more different words, lowest first")
    decimal_commas = any("," in cell and not _MAYBE_THOUSANDS.fullmatch(cell.strip()) for cell in distinct)

    def value(cell: str) -> float:
        if plain(cell) in points:
            return points[plain(cell)]
        if is_missing(cell):
            return math.nan
        number = as_number(cell)
        advice = [Advice("if it means no answer, declare it", "missing", cell.strip())]
        if words and number not in points.values():
            cause = f"is not on the scale {', '.join(words)} (1 to {len(words)})"
            advice.append(Advice("or give the whole scale", "scale"))
        elif number is None:
            cause = "is not a number"
            advice.append(LIST_THE_WORDS)
        elif _MAYBE_THOUSANDS.fullmatch(cell.strip()) and not decimal_commas:
            cause = "could have a decimal comma or a thousands separator; write it with a decimal point"
            advice = []
        else:
            return number or 0.0
        found = cells == cell
        row = first_row(found.any(axis=1))
        column = found.loc[row].idxmax()
        raise InputError(
            table.name, f"the score {cell!r} in column {column!r} {cause}", row=row, advice=advice
        )

    values = {cell: value(cell) for cell in distinct}
    return pd.DataFrame({column: cells[column].map(values).astype(float) for column in columns}), words


def _agreement_scale(table: Table, cells: Collection[str]) -> tuple[str, ...] | None:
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
    raise InputError(table.name, f"the scores ({listed}) fit no single known scale", advice=[LIST_THE_WORDS])


def plain(cell: str) -> str:
    """Return the cell without differences of case, spacing and width."""
    return " ".join(cell.translate(_NARROW).split()).casefold()
