"""Reads a table of ratings, long or wide, or of labels, into the tidy frame that `stats` analyses."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from readers.errors import InputError
from readers.rating_columns import SYNONYMS, find_roles, find_score_columns
from readers.rating_scores import first_row, is_missing, plain, read_scores
from readers.tables import Table

EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)

_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", ""], False),
}


@dataclass(frozen=True)
class RatingsFile:
    """`frame` is indexed by row of the file.

    Ratings have the columns rater, item, system, dimension and score, and also paper, position and excluded
    where the file does. Labels have annotator, item and label. `scale` is the words of the points, if known.
    """

    kind: Literal["ratings", "labels"]
    frame: pd.DataFrame
    scale: tuple[str, ...] | None = None


def read_ratings(
    table: Table,
    *,
    columns: Mapping[str, str] = {},
    scale: Sequence[str] | None = None,
    systems: Sequence[str] = (),
) -> RatingsFile:
    """Read ratings or labels, or raise `InputError`.

    `columns` maps our column names to the file's; in a wide file, "score" may list several, with commas.
    `scale` gives the words for the scores 1, 2, ... `systems` names the columns that each hold one system.
    """
    roles = find_roles(table, columns)
    if table.rows.empty:
        raise InputError(table.name, "has a header but no rows")
    rated = systems or "score" in columns or roles.keys() & {"score", "system"}
    if "label" in columns or ("label" in roles and not rated):
        return RatingsFile("labels", _read_labels(table, roles))

    sources = find_score_columns(table, roles, columns.get("score"), systems, scale)
    scores, words = read_scores(table, list(sources), scale)
    shared = pd.DataFrame(
        {
            role: _names(table, roles[role], role)
            for role in ("rater", "paper", "item", "system", "dimension")
            if role in roles
        }
    )
    if "position" in roles:
        shared["position"] = _positions(table, roles["position"])
    if "excluded" in roles:
        shared["excluded"] = _flags(table, roles["excluded"])
    frame = pd.concat(shared.assign(**implied, score=scores[column]) for column, implied in sources.items())
    if len(sources) > 1:  # An empty cell of a wide table is a rating that was never asked for.
        frame = frame.dropna(subset="score").sort_index(kind="stable")
    if frame["score"].isna().all():
        raise InputError(table.name, "has no scores")
    if "dimension" not in frame:
        frame["dimension"] = "score"
    keys = [key for key in ("rater", "paper", "item", "system", "dimension") if key in frame]
    unnamed = " or ".join(
        f"--column {key}=NAME" for key in ("system", "dimension", "paper") if key not in roles
    )
    _refuse_repeats(
        table, frame[keys], f"; if a column tells them apart, name it with {unnamed}" if unnamed else ""
    )
    extras = [column for column in ("position", "excluded") if column in frame]
    return RatingsFile("ratings", frame[[*keys, "score", *extras]], words)


def _read_labels(table: Table, roles: Mapping[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame({role: _names(table, roles[role], role) for role in ("rater", "item", "label")})
    frame = frame.rename(columns={"rater": "annotator"})
    # "None", "N/A" or a dash may well be a label; these are how programs write a missing one.
    frame = frame[~frame["label"].isin(["", "NA", "NULL", "NaN", "nan", "#N/A"])]
    _refuse_repeats(table, frame[["annotator", "item"]], "")
    return frame


def _names(table: Table, column: str, role: str) -> "pd.Series[str]":
    """Spellings that differ only in case or spacing are one name, spelled in the most common way."""
    cells = table.rows[column]
    spellings: dict[str, str] = {}
    names = {}
    for cell in map(str, cells.value_counts().index):
        name = unicodedata.normalize("NFC", " ".join(cell.split()))
        if name.startswith(("'=", "'+", "'-", "'@")):  # How an export keeps a spreadsheet from running it.
            name = name[1:]
        if role == "paper" and is_missing(name):
            name = ""
        names[cell] = spellings.setdefault(plain(name), name)
    cleaned = cells.map(names)
    if "" in spellings and role not in ("paper", "label"):
        raise InputError(
            table.name, f"the {role} (column {column!r}) is empty", row=first_row(cleaned.eq(""))
        )
    return cleaned


def _positions(table: Table, column: str) -> "pd.Series[float]":
    cells = table.rows[column]
    numbers = {}
    for cell in cells.unique():
        digits = cell.strip().replace(",", ".").partition(".")
        if not is_missing(cell) and not (
            digits[0].isdecimal() and len(digits[0]) < 10 and not digits[2].strip("0")
        ):
            cause = (
                f"the position {cell!r} is not a whole number; rename {column!r} if it means something else"
            )
            raise InputError(table.name, cause, row=first_row(cells.eq(cell)))
        numbers[cell] = np.nan if is_missing(cell) else float(digits[0])
    return cells.map(numbers)


def _flags(table: Table, column: str) -> "pd.Series[bool]":
    cells = table.rows[column]
    flags = cells.map({cell: _FLAGS.get(cell.strip().casefold()) for cell in cells.unique()})
    if flags.isna().any():
        row = first_row(flags.isna())
        raise InputError(table.name, f"{column!r} must be true or false, not {cells[row]!r}", row=row)
    return flags.astype(bool)


def _refuse_repeats(table: Table, keys: pd.DataFrame, advice: str) -> None:
    repeated = keys.duplicated()
    if repeated.any():
        repeat = keys.iloc[int(repeated.argmax())]
        first = first_row((keys == repeat).all(axis=1))
        described = ", ".join(f"{key} {value!r}" for key, value in repeat.items() if value)
        cause = f"repeats row {first} ({described}); keep one of them{advice}"
        raise InputError(table.name, cause, row=first_row(repeated))
