"""Reads columns of names, whole numbers and flags, and counts the cells that hold no answer."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import TypeVar

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import as_number, plain
from d2s_eval.readers.ratings.sheet import Sheet, first_row
from d2s_eval.wording import counted

T = TypeVar("T")

YES_OR_NO = dict.fromkeys(["yes", "y", "true", "t"], True) | dict.fromkeys(["no", "n", "false", "f"], False)
FLAGS = YES_OR_NO | dict.fromkeys(["1", "1.0", "x"], True) | dict.fromkeys(["0", "0.0", ""], False)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "\\n"}
_NO_NAME = ("", "NA", "NULL", "NaN", "nan", "#N/A")  # "None", "N/A" or a dash may well be a name.
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}")  # A column with a gap in it is often saved as floats.
_LISTED_VALUES = 10


def is_missing(cell: str) -> bool:
    return plain(cell) in _MISSING


def answers_in(sheet: Sheet, column: str) -> "pd.Series[str]":
    """Return a column's cells, emptied where they hold a code or word that was declared to mean no answer."""
    cells, codes = sheet.rows[column], sheet.options.missing
    if not codes:
        return cells
    words, numbers = set(map(plain, codes)), set(map(as_number, codes)) - {None}
    found = [cell for cell in cells.unique() if plain(cell) in words or as_number(cell) in numbers]
    return cells.mask(cells.isin(found), "")


def spell(sheet: Sheet, cell: str, role: str) -> str:
    """Give one spelling to the names that differ only in case, spacing or a final ".0"."""
    name = unicodedata.normalize("NFC", " ".join(cell.split()))
    if name.startswith(("'=", "'+", "'-", "'@")):  # How an export keeps a spreadsheet from running it.
        name = name[1:]
    if role == "paper" and is_missing(name):
        name = ""
    number = _WHOLE_NUMBER.fullmatch(name)
    bare = number[1] if number else name
    return sheet.spellings.setdefault(role, {}).setdefault(plain(bare), bare if role == "label" else name)


def optional_names(sheet: Sheet, cells: "pd.Series[str]", role: str) -> "pd.Series[str]":
    """Read names, with an empty one for a cell such as R's NA."""
    cells = cells.mask(cells.str.strip().isin(_NO_NAME), "")
    return _spelled(sheet, cells, role)


def names_in(sheet: Sheet, column: str, role: str) -> "pd.Series[str]":
    """Read a column in which every row must have a name."""
    names = _spelled(sheet, sheet.rows[column], role)
    if names.eq("").any():
        raise sheet.refusal(f"the {role} (column {column!r}) is empty", first_row(names.eq("")))
    if "NA" in sheet.spellings[role].values() and (is_na := names.eq("NA")).any():
        sheet.notes.append(f"“NA” in “{column}” was read as a name: {sheet.place(*names.index[is_na])}.")
    return names


def numbers_in(sheet: Sheet, cells: "pd.Series[str]", noun: str, *, whole: bool = True) -> "pd.Series[float]":
    """Read numbers that are not negative, with NaN for an empty cell."""
    numbers = {}
    for cell in cells.unique():
        number = math.nan if is_missing(cell) else as_number(cell, decimal_mark="." if whole else "")
        if number is None or number < 0 or (whole and number % 1 > 0):
            kind = "a whole number" if whole else "a number"
            advice = Advice(f"if {cells.name!r} means something else, switch it off", "columns", f"{noun}=")
            cause = f"the {noun} {cell!r} is not {kind} of 0 or more"
            raise sheet.refusal(cause, first_row(cells.eq(cell)), advice=[advice])
        numbers[cell] = number
    return cells.map(numbers).astype(float)


def words_in(sheet: Sheet, column: str, meanings: Mapping[str, T], expected: str) -> "pd.Series[T]":  # type: ignore[type-var]
    """Read a column that has a few known words."""
    cells = sheet.rows[column]
    found = cells.map({cell: meanings.get(plain(cell)) for cell in cells.unique()})
    if found.isna().any():
        row = first_row(found.isna())
        raise sheet.refusal(f"{column!r} must be {expected}, not {cells[row]!r}", row)
    return found


def note_unanswered(sheet: Sheet, is_unanswered: pd.DataFrame, noun: str) -> None:
    """Count the cells that gave no answer, by what they hold. `is_unanswered` has some of the sheet's columns."""
    written = sheet.rows[list(is_unanswered)].to_numpy()[is_unanswered.to_numpy(dtype=bool)]
    counts = pd.Series(written, dtype=str).str.strip().value_counts()
    if len(counts):
        kinds = [f"{count:,} “{cell}”" if cell else f"{count:,} empty" for cell, count in counts.items()]
        sheet.notes.append(
            f"Left out for having no {noun}: {counted(len(written), 'cell')} ({', '.join(kinds)})."
        )


def listed_values(cells: "pd.Series[str]") -> str:
    values = list(map(repr, cells.unique()))
    return ", ".join(values[:_LISTED_VALUES] + (["..."] if len(values) > _LISTED_VALUES else []))


def _spelled(sheet: Sheet, cells: "pd.Series[str]", role: str) -> "pd.Series[str]":
    commonest_first = map(str, cells.value_counts().index)
    return cells.map({cell: spell(sheet, cell, role) for cell in commonest_first}).astype(str)
