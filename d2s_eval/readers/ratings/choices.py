"""Reads choices between two systems, with the usual spellings of winners and ties."""

import re

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import as_number, plain
from d2s_eval.readers.ratings.cells import (
    answers_in,
    is_missing,
    listed_values,
    names_in,
    note_unanswered,
    optional_names,
)
from d2s_eval.readers.ratings.keys import read_keys, require_roles
from d2s_eval.readers.ratings.repeats import admit_repeats, drop_copies
from d2s_eval.readers.ratings.roles import SYNONYMS, answer_columns, short_name, slot_of
from d2s_eval.readers.ratings.scores import holds_scores
from d2s_eval.readers.ratings.sheet import Sheet, first_row
from d2s_eval.wording import counted

_THING = "(system|model|response|output|answer|text|summary|translation|option|assistant)"
_BETTER = r"( (is |was )?(much |slightly |clearly )?(better|wins?|preferred))?"
_SPELLINGS = {
    "a": re.compile(rf"({_THING} ?)?(a|left|first){_BETTER}|{_THING} ?1{_BETTER}|a ?>>? ?b|leftvote"),
    "b": re.compile(
        rf"({_THING} ?)?(b|right|second){_BETTER}|{_THING} ?2{_BETTER}|b ?>>? ?a|a ?<<? ?b|rightvote"
    ),
    "tie": re.compile(
        r"(tied?|draw|equal(ly)?|both|neither)( ?\(.*\)| ?(are )?(equally |both ?)?(good|bad|equal))?( ?vote)?"
        r"|(about )?(the )?same|no (preference|difference)|(a ?)?=( ?b)?"
    ),
}
_OPPOSITE = re.compile("wors[te]|los(er|t)|least|reject", re.IGNORECASE)  # These name the output that lost.
# These may hold "A" and "B" too, and describe how the round was set up.
_SET_UP = re.compile(
    r"(^|[ _.])(order|side|position|group|list|condition|version|batch|gold|expected)", re.IGNORECASE
)
_NAME_THE_CODES = Advice(
    "if it is a choice, list the codes for the first system, a tie (if any) and the second", "scale"
)


def holds_choices(sheet: Sheet) -> bool:
    first, second = sheet.find("system_a"), sheet.find("system_b")
    if not (first and second) or sum(map(bool, map(slot_of, sheet.rows.columns))) > 2:
        return False
    # "System A" may head that system's scores. Unlike the names of a pair, two scores are sometimes equal.
    are_scores = all(holds_scores(sheet.rows[column], sheet.options.scale) for column in (first, second))
    return not (are_scores and sheet.rows[first].eq(sheet.rows[second]).any()) and bool(
        _choice_columns(sheet)
    )


def read_choices(sheet: Sheet) -> pd.DataFrame:
    require_roles(sheet, "rater", "item", "system_a", "system_b")
    keys = read_keys(sheet, *(["round"] if "round" in sheet.roles else []))
    for role in ("system_a", "system_b"):
        keys[role] = names_in(sheet, str(sheet.take(role)), "system")
    columns = _choice_columns(sheet)
    if not columns or (len(columns) > 1 and "dimension" in keys):
        raise sheet.lacking("choice")
    if len(columns) == 1 and (strength := sheet.take("strength")):
        keys["strength"] = optional_names(sheet, sheet.rows[strength], "strength").replace("", None)
    choices = pd.DataFrame({column: _read_column(sheet, column, keys) for column in columns})
    note_unanswered(sheet, choices.eq(""), "choice")
    frame = pd.concat(
        keys.assign(dimension=keys.get("dimension", _question(column)), choice=choices[column])
        for column in columns
    )
    frame = frame[frame["choice"].ne("").to_numpy()].sort_index(kind="stable")
    if (is_same := frame["system_a"].eq(frame["system_b"]).to_numpy()).any():
        sheet.notes.append(
            f"Left out for comparing a system with itself: {counted(int(is_same.sum()), 'choice')}."
        )
    frame = drop_copies(sheet, frame[~is_same])
    if frame.empty:
        raise sheet.refusal("has no choices between two systems")
    admit_repeats(sheet, frame, "Each counts as a vote.")
    return frame


def _choice_columns(sheet: Sheet) -> list[str]:
    if listed := sheet.options.columns.get("choice"):
        return sheet.require_all(listed)
    if column := sheet.find("choice"):
        return [column]
    pair = [sheet.rows[str(sheet.find(role))] for role in ("system_a", "system_b")]
    taken = {*sheet.roles.values(), *(cells.name for cells in pair)}
    found = []
    for column in answer_columns(sheet.rows.columns):
        if column not in taken and not _OPPOSITE.search(column) and not _SET_UP.search(column):
            cells = sheet.rows[column]
            is_side = cells.isin([cell for cell in cells.unique() if _spelled(cell) in ("a", "b")])
            is_other = cells.isin(
                [cell for cell in cells.unique() if not is_missing(cell) and not _spelled(cell)]
            )
            is_side |= cells.eq(pair[0]) | cells.eq(pair[1])
            if is_side.sum() > (is_other & ~is_side).sum():
                found.append(column)
    return found


def _question(column: str) -> str:
    name = short_name(column)
    return "preference" if name.casefold() in SYNONYMS["choice"] else name


def _spelled(cell: str) -> str | None:
    if plain(cell) == "[[c]]":  # FastChat's judges write [[A]], [[B]], or this for a tie.
        return "tie"
    text = plain(cell.replace("_", " ")).strip("[]'").rstrip(".")
    return next((choice for choice, spelling in _SPELLINGS.items() if spelling.fullmatch(text)), None)


def _read_column(sheet: Sheet, column: str, keys: pd.DataFrame) -> "pd.Series[str]":
    """Read a column as a, b, tie or empty. Its cells name either sides or systems, never some of each."""
    sheet.use(column, "choice")
    cells = answers_in(sheet, column)
    meanings = _meanings(sheet, list(cells.unique()))
    by_side = cells.map(meanings)
    systems = sheet.spellings["system"]
    named = cells.map({cell: systems.get(plain(cell), "") for cell in meanings})
    by_name = by_side.where(by_side.isin(["tie", ""]))
    by_name = by_name.mask(named.eq(keys["system_a"]), "a").mask(named.eq(keys["system_b"]), "b")
    is_ours = column == "choice" and set(meanings) <= {"a", "b", "tie", ""}
    if by_name.notna().all() and not by_name.equals(by_side) and not (sheet.options.scale or is_ours):
        if by_side.notna().all():
            cause = f"{column!r} may name either the side or the system that won; rename the systems"
            advice = [Advice("or, if it names sides, list the first and the second", "scale")]
            raise sheet.refusal(cause, first_row(by_name.ne(by_side)), advice=advice)
        sheet.notes.append(f"“{column}” was read as the name of the system that won.")
        return by_name.astype(str)
    if by_side.isna().any():
        unknown = min(by_side, by_name, key=lambda reading: reading.isna().sum()).isna()
        unknown = unknown if unknown.any() else by_side.isna()
        cause = f"{column!r} holds {listed_values(cells[unknown])}, which is not a, b, tie or one of the row's systems"
        declare = Advice("if it means no answer, declare it", "missing", cells[unknown].iloc[0].strip())
        raise sheet.refusal(cause, *cells.index[unknown], advice=[_NAME_THE_CODES, declare])
    if respelled := [
        f"“{cell}” as {choice}" for cell, choice in meanings.items() if choice and choice != plain(cell)
    ]:
        sheet.notes.append(f"“{column}” was read with {', '.join(respelled)}.")
    return by_side.astype(str)


def _meanings(sheet: Sheet, cells: list[str]) -> dict[str, str | None]:
    """Give each cell its side. Of numbers, only 1 and 2 are plain: 0 and 1 are used both ways round."""
    numbers = {number for cell in cells if (number := as_number(cell)) is not None}
    codes: dict[object, str] = {}
    if scale := sheet.options.scale:
        # With five codes, for example, the first two are for a, the third is a tie, and the last two are for b.
        half = len(scale) // 2
        sides = ["a"] * half + ["tie"] * (len(scale) % 2) + ["b"] * half
        codes = {_code(word): side for word, side in zip(scale, sides, strict=True)}
    elif {1, 2} <= numbers <= {1, 1.5, 2}:
        codes = {1: "a", 1.5: "tie", 2: "b"}
    return {cell: codes.get(_code(cell)) or ("" if is_missing(cell) else _spelled(cell)) for cell in cells}


def _code(cell: str) -> object:
    number = as_number(cell)
    return plain(cell) if number is None else number
