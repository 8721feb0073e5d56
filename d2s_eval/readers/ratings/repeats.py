"""Decides what it means when a rater answers one question twice."""

import re
from collections.abc import Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.ratings.sheet import FILE, ROWS_A_FILE, Sheet, first_row
from d2s_eval.wording import counted

_KEYS = ("rater", "paper", "item", "system", "system_a", "system_b", "dimension", "option", "round")
# These differ between two answers to one question, without making them answers to two.
_OCCASION = re.compile(
    r".*(time|date|stamp|second|minute|duration|comment|note|feedback|status|approval|expiration).*|.*[ _]at"
    r"|(hit|assignment|annotation|response|submission)[ _]?id|column [a-z]+|rt|ms"
    r"|(round|trial|repeat|attempt|pass|session|batch|block|order|position|index|row)[ _]?(id|no|number)?",
    re.IGNORECASE,
)


def drop_copies(sheet: Sheet, frame: pd.DataFrame) -> pd.DataFrame:
    """Count once the answers that are in several files, as when a later download holds an earlier one."""
    if len(sheet.tables) == 1:
        return frame
    question = frame.groupby(_keys(frame), sort=False, dropna=False).ngroup().to_numpy()
    file = pd.Series(frame.index // ROWS_A_FILE)
    is_later = (file > file.groupby(question).transform("min")).to_numpy()
    answer = frame.groupby(list(frame), sort=False, dropna=False).ngroup().to_numpy()
    is_copy = (file > file.groupby(answer).transform("min")).to_numpy()
    if not is_later.any() or (is_later != is_copy).any():
        return frame
    sheet.notes.append(
        f"Left out as copies from an earlier file: {counted(frame.index[is_copy].nunique(), 'row')}."
    )
    return frame[~is_copy]


def admit_repeats(sheet: Sheet, frame: pd.DataFrame, outcome: str) -> None:
    """Note a rater's repeated answers, or refuse them if a column that was not used seems to tell them apart."""
    repeated = frame.duplicated(_keys(frame))
    if not repeated.any():
        return
    if columns := _telling_apart(sheet, frame):
        raise _refusal(sheet, frame, columns)
    sheet.notes.append(
        f"Repeated by the same rater: {counted(int(repeated.sum()), 'answer')}, "
        f"first at {sheet.place(first_row(repeated))}. {outcome}"
    )


def refuse_repeats(sheet: Sheet, frame: pd.DataFrame) -> None:
    if frame.duplicated(_keys(frame)).any():
        raise _refusal(sheet, frame, _telling_apart(sheet, frame))


def _keys(frame: pd.DataFrame) -> list[str]:
    return [key for key in _KEYS if key in frame]


def _telling_apart(sheet: Sheet, frame: pd.DataFrame) -> list[str]:
    """Find the unused columns that differ in most repeats, and that say more than when an answer was given."""
    keys = _keys(frame)
    involved = frame.loc[frame.duplicated(keys, keep=False).to_numpy(), keys]
    question = involved.groupby(keys, sort=False).ngroup().to_numpy()
    spare = {column: sheet.rows[column] for column in sheet.unused() if not _OCCASION.fullmatch(column)}
    if len(sheet.tables) > 1:
        spare.setdefault(FILE, sheet.file_of_each_row())
    found = []
    for column, cells in spare.items():
        differs = cells.loc[involved.index].groupby(question).nunique() > 1
        numbers_rows = column != FILE and len(cells) > 20 and cells.is_unique
        # Files that are batches of one study share only a few questions.
        are_batches = column == FILE and 2 * len(involved) < len(frame)
        if differs.mean() >= 0.5 and not (numbers_rows or are_batches):
            found.append(column)
    return found


def _refusal(sheet: Sheet, frame: pd.DataFrame, differing: Sequence[str]) -> InputError:
    keys = frame[_keys(frame)]
    repeated = keys.duplicated()
    row, repeat = first_row(repeated), keys.iloc[int(repeated.argmax())]
    first = first_row((keys == repeat).all(axis=1))
    earlier = (
        f"row {first % ROWS_A_FILE}" if first // ROWS_A_FILE == row // ROWS_A_FILE else sheet.place(first)
    )
    described = ", ".join(f"{key} {value!r}" for key, value in repeat.items() if value)
    cause = f"repeats {earlier} ({described})"
    if not differing:
        return sheet.refusal(f"{cause}; if both are real, add a column that tells them apart", row)
    column = differing[0]
    roles = [f"{role}={column}" for role in ("dimension", "paper") if role not in sheet.roles]
    if "item" in sheet.roles:
        roles.append(f"item={sheet.roles['item']},{column}")
    else:
        roles.append(f"item={column}")
    advice = [Advice("if a column tells them apart, name it", "columns", " or ".join(roles))]
    if "label" not in frame:
        advice.append(Advice("if the rater was asked twice, say so", "columns", f"round={column}"))
    return sheet.refusal(
        f"{cause}, but such rows differ in {', '.join(map(repr, differing[:5]))}", row, advice=advice
    )
