"""Reads a table of ratings, long or wide, or of labels, into the tidy frame that `stats` analyses."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.off_scale import far_off
from d2s_eval.readers.rating_columns import SYNONYMS, find_roles, find_score_columns
from d2s_eval.readers.rating_scores import (
    blank_codes,
    first_row,
    is_missing,
    numeric_scale,
    plain,
    read_scores,
)
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.reading import counted, listed_rows

EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)

# "None", "N/A" or a dash may well be a label; these are how programs write a missing one.
_NO_LABEL = ("", "NA", "NULL", "NaN", "nan", "#N/A")
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}")  # A column with a gap in it is often saved as floats.
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|avg|median|std ?dev):?", re.IGNORECASE)
_SUMMARY_ROWS = 5
_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", ""], False),
}


@dataclass(frozen=True)
class RatingsFile:
    """A file's ratings or labels. `frame` is indexed by row of the file.

    Ratings have the columns rater, item, system, dimension and score, and also paper, position and excluded
    where the file does. Labels have annotator, item and label. `scale` is the words of the points, if known.
    `uses` pairs each column that was read with its role, and `notes` say which cells gave nothing.
    """

    kind: Literal["ratings", "labels"]
    frame: pd.DataFrame
    scale: tuple[str, ...] | None = None
    uses: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()


def read_ratings(
    table: Table,
    *,
    columns: Mapping[str, str] = {},
    scale: Sequence[str] | None = None,
    systems: Sequence[str] = (),
    missing: Collection[str] = (),
) -> RatingsFile:
    """Read ratings or labels, or raise `InputError`.

    `columns` maps our column names to the file's; in a wide file, "score" may list several, with commas.
    `scale` gives the words for the scores 1, 2, ..., or a numeric scale's points or its two ends.
    `systems` names the columns that each hold one system. `missing` lists what stands for no answer, such as 99.
    """
    roles = find_roles(table, columns, systems)
    if table.rows.empty:
        raise InputError(table.name, "has a header but no rows")
    _refuse_totals(table, roles)
    written = table.rows
    names = {column for role, column in roles.items() if role not in ("score", "label")}
    answers = {column: blank_codes(written[column], missing) for column in written if column not in names}
    table = replace(
        table, rows=pd.DataFrame({column: answers.get(column, written[column]) for column in written})
    )

    rated = systems or columns.get("score") or roles.keys() & {"score", "system"}
    if columns.get("label") or ("label" in roles and not rated):
        return _read_labels(table, roles, written)
    sources = find_score_columns(table, roles, columns.get("score"), systems, scale)
    scores, words = read_scores(table, list(sources), scale)
    roles = {role: column for role, column in roles.items() if role not in ("score", "label")}
    frame = _tidy(table, roles, sources, scores)
    if not words:
        _refuse_off_scale(table, frame, numeric_scale(scale))
    uses = [(column, role) for role, column in roles.items()]
    uses += [(column, _role_of_scores(implied)) for column, implied in sources.items()]
    notes = _unanswered(written[list(sources)], scores.isna(), "score")
    if words:
        points = ", ".join(f"“{word}” as {point}" for point, word in enumerate(words, 1))
        notes += (f"The scale was read with {points}.",)
    return RatingsFile("ratings", frame, _labels_of_points(words, scale), tuple(uses), notes)


def _labels_of_points(words: tuple[str, ...] | None, scale: Sequence[str] | None) -> tuple[str, ...] | None:
    if words:
        # Numbers that were recoded, as by "5,4,3,2,1", no longer name the points that they stood for.
        return None if all(word.lstrip("+-−–").replace(".", "").isdecimal() for word in words) else words
    return tuple(scale) if scale and len(scale) > 2 else None


def _refuse_totals(table: Table, roles: Mapping[str, str]) -> None:
    """Refuse a spreadsheet's row of totals or means, which would count as one more rater or item."""
    for role in ("rater", "item"):
        last = table.rows[roles[role]].tail(_SUMMARY_ROWS)
        for row, cell in zip(last.index, last, strict=True):
            if _SUMMARY.fullmatch(cell.strip()) and table.rows[roles[role]].eq(cell).sum() == 1:
                cause = (
                    f"the {role} {cell!r} seems to sum up other rows; delete the row, or rename the {role}"
                )
                raise InputError(table.name, cause, row=row)


def _tidy(
    table: Table, roles: Mapping[str, str], sources: Mapping[str, Mapping[str, str]], scores: pd.DataFrame
) -> pd.DataFrame:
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
    unnamed = [role for role in ("system", "dimension", "paper") if role not in roles]
    _refuse_repeats(table, frame[keys], {*roles.values(), *sources}, unnamed)
    extras = [column for column in ("position", "excluded") if column in frame]
    return frame[[*keys, "score", *extras]]


def _role_of_scores(implied: Mapping[str, str]) -> str:
    named = [role for role, name in implied.items() if (role, name) != ("dimension", "score")]
    return f"the scores of a {' and '.join(named)}" if named else "score"


def _read_labels(table: Table, roles: Mapping[str, str], written: pd.DataFrame) -> RatingsFile:
    used = [role for role in ("rater", "paper", "item", "system", "label", "excluded") if role in roles]
    frame = pd.DataFrame({role: _names(table, roles[role], role) for role in used if role != "excluded"})
    frame = frame.rename(columns={"rater": "annotator"})
    is_left_out = frame["label"].isin(_NO_LABEL)
    notes = _unanswered(written[[roles["label"]]], is_left_out.to_frame(), "label")
    if "excluded" in roles and (is_excluded := _flags(table, roles["excluded"])).any():
        notes += (f"Left out as excluded: {counted(int(is_excluded.sum()), 'row')}.",)
        is_left_out |= is_excluded
    frame = frame[~is_left_out]
    if frame.empty:
        raise InputError(table.name, "has no labels")
    unnamed = [role for role in ("paper", "system") if role not in roles]
    _refuse_repeats(table, frame.drop(columns="label"), {roles[role] for role in used}, unnamed)
    for role in ("paper", "system"):
        # Items may be numbered afresh in each paper, and each system's output is labelled by itself.
        if role in frame and frame.groupby("item")[role].nunique().max() > 1:
            frame = frame.assign(item=frame[role] + "/" + frame["item"])
    uses = tuple((roles[role], "annotator" if role == "rater" else role) for role in used)
    return RatingsFile("labels", frame[["annotator", "item", "label"]], uses=uses, notes=notes)


def _unanswered(written: pd.DataFrame, is_unanswered: pd.DataFrame, noun: str) -> tuple[str, ...]:
    cells = pd.Series(written.to_numpy()[is_unanswered.to_numpy()], dtype=str).str.strip()
    if cells.empty:
        return ()
    kinds = [
        f"{count:,} “{cell}”" if cell else f"{count:,} empty" for cell, count in cells.value_counts().items()
    ]
    return (f"Left out for having no {noun}: {counted(len(cells), 'cell')} ({', '.join(kinds)}).",)


def _refuse_off_scale(table: Table, frame: pd.DataFrame, scale: Sequence[float]) -> None:
    """Refuse scores that are not on the given points or between the two given ends, or else far from the rest."""
    scores = frame["score"]
    if not scale:
        is_off = scores.groupby(frame["dimension"].to_numpy()).transform(
            lambda each: each.isin(far_off(each))
        )
    elif len(scale) == 2:
        is_off = scores.notna() & ~scores.between(scale[0], scale[1])
    else:
        is_off = scores.notna() & ~scores.isin(scale)
    off = frame[is_off.astype(bool).to_numpy()]
    if off.empty:
        return
    values = [f"{value:g}" for value in sorted(off["score"].unique())]
    named = f"the score {values[0]} is" if len(values) == 1 else f"the scores {', '.join(values[:10])} are"
    advice = [Advice("correct a slip, or declare a code for no answer", "missing", values[-1])]
    if scale:
        cause = f"{named} not on the scale {scale[0]:g} to {scale[-1]:g}"
    else:
        rest = scores[~is_off.astype(bool).to_numpy() & frame["dimension"].isin(off["dimension"]).to_numpy()]
        cause = f"{named} far from the others, which run from {rest.min():g} to {rest.max():g}"
        advice.append(Advice("if the scale does reach so far, give its two ends", "scale"))
    raise InputError(f"{table.name}, {listed_rows(sorted(set(off.index)))}", cause, advice=advice)


def _names(table: Table, column: str, role: str) -> "pd.Series[str]":
    """Read a column of names. Those that differ only in case, spacing or a final ".0" get one spelling."""
    cells = table.rows[column]
    spellings: dict[str, str] = {}
    names = {}
    for cell in map(str, cells.value_counts().index):
        name = unicodedata.normalize("NFC", " ".join(cell.split()))
        if name.startswith(("'=", "'+", "'-", "'@")):  # How an export keeps a spreadsheet from running it.
            name = name[1:]
        if role == "paper" and is_missing(name):
            name = ""
        number = _WHOLE_NUMBER.fullmatch(name)
        bare = number[1] if number else name
        names[cell] = spellings.setdefault(plain(bare), bare if role == "label" else name)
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


def _refuse_repeats(table: Table, keys: pd.DataFrame, used: Collection[str], unnamed: Sequence[str]) -> None:
    """Refuse two answers to one question. They may both be real, and told apart by a column that was not used."""
    repeated = keys.duplicated()
    if not repeated.any():
        return
    row, repeat = first_row(repeated), keys.iloc[int(repeated.argmax())]
    first = first_row((keys == repeat).all(axis=1))
    described = ", ".join(f"{key} {value!r}" for key, value in repeat.items() if value)
    cause = f"repeats row {first} ({described})"
    rows = table.rows
    differing = [column for column in rows if column not in used and rows[column][row] != rows[column][first]]
    if not differing:
        raise InputError(
            table.name, f"{cause}; if both are real, add a column that tells them apart", row=row
        )
    cause += f", but differs from it in {', '.join(map(repr, differing[:5]))}"
    choices = " or ".join(f"{role}=NAME" for role in [*unnamed, "item"])
    advice = Advice("if a column tells them apart, name it", "columns", choices)
    raise InputError(table.name, cause, row=row, advice=[advice])
