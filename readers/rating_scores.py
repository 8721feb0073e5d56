"""Turns the cells of score columns into numbers: plain, with a decimal comma, or in a scale's words."""

import math
import re
from collections.abc import Collection, Sequence

import pandas as pd

from readers.errors import InputError
from readers.tables import Table

_NARROW = {0xFF01 + offset: ord("!") + offset for offset in range(94)}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "\\n"}
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)(e(-\d+|\+?0*[0-2]|\+?0))?")
# Survey tools write "5 - Agree", "5 (agree)" or "Agree (5)".
_NUMBER_AND_WORDS = re.compile(r"(-?\d{1,2}) ?[-–=:.)(] ?[^\W\d]\D*|[^\W\d]\D*\((-?\d{1,2})\)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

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


def holds_scores(cells: "pd.Series[str]", scale: Sequence[str] | None) -> bool:
    """Whether most of what a column holds reads as a score."""
    words = {*_STEPS, *map(plain, scale or ())}
    counts = cells.value_counts()
    votes = [
        n if plain(cell) in words or as_number(cell) is not None else -n
        for cell, n in zip(map(str, counts.index), counts, strict=True)
        if plain(cell) in words or not is_missing(cell)
    ]
    return bool(votes) and sum(votes) >= 0


def as_number(cell: str) -> float | None:
    text = plain(cell).removeprefix("'").replace("−", "-")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    worded = _NUMBER_AND_WORDS.fullmatch(text)
    return float(worded[1] or worded[2]) if worded else None


def read_scores(
    table: Table, columns: Sequence[str], scale: Sequence[str] | None
) -> tuple[pd.DataFrame, tuple[str, ...] | None]:
    """The columns as floats, NaN where a score is missing, and the scale's words if they are known."""
    cells = table.rows[list(columns)]
    distinct = list(pd.unique(cells.to_numpy().ravel()))
    words = tuple(word.strip() for word in scale) if scale else _agreement_scale(table, distinct)
    points = {plain(word): point for point, word in enumerate(words or (), 1)}
    if words and (len(points) < max(2, len(words)) or "" in points):
        raise InputError(table.name, "--scale must list two or more different words, lowest first")
    decimal_commas = any("," in cell and not _MAYBE_THOUSANDS.fullmatch(cell.strip()) for cell in distinct)

    def value(cell: str) -> float:
        if plain(cell) in points:
            return points[plain(cell)]
        if is_missing(cell):
            return math.nan
        number = as_number(cell)
        if words and number not in points.values():
            cause = f"is not on the scale {', '.join(words)} (1 to {len(words)}); give the scale with --scale"
        elif number is None:
            cause = "is not a number; if it is a word of a scale, list the words, lowest first, with --scale"
        elif _MAYBE_THOUSANDS.fullmatch(cell.strip()) and not decimal_commas:
            cause = "could have a decimal comma or a thousands separator; write it with a decimal point"
        else:
            return number or 0.0
        found = cells == cell
        row = first_row(found.any(axis=1))
        raise InputError(
            table.name, f"the score {cell!r} in column {found.loc[row].idxmax()!r} {cause}", row=row
        )

    values = {cell: value(cell) for cell in distinct}
    return pd.DataFrame({column: cells[column].map(values).astype(float) for column in columns}), words


def _agreement_scale(table: Table, cells: Collection[str]) -> tuple[str, ...] | None:
    """The standard scale whose inner points all occur, so that the spacing of the words is certain."""
    words = {word for cell in cells if (word := plain(cell)) in _STEPS}
    if not words:
        return None
    seen = {_STEPS[word]: word for word in words}
    for steps in _AGREEMENT_SCALES:
        if len(seen) == len(words) and set(steps[1:-1]) <= seen.keys() <= set(steps):
            named = {-3: "strongly disagree", 3: "strongly agree"} | seen
            return tuple(named[step].capitalize() for step in steps)
    listed = ", ".join(sorted(words, key=lambda word: (_STEPS[word], word)))
    cause = f"the scores ({listed}) fit no single known scale; list all its words, lowest first, with --scale"
    raise InputError(table.name, cause)


def plain(cell: str) -> str:
    """The cell without differences of case, spacing and width."""
    return " ".join(cell.translate(_NARROW).split()).casefold()
