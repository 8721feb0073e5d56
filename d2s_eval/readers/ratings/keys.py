"""Reads what every layout shares: who answered, about what, and whether the answer counts."""

import re
from collections.abc import Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import plain
from d2s_eval.readers.ratings.cells import FLAGS, names_in, numbers_in, optional_names, words_in
from d2s_eval.readers.ratings.roles import SYNONYMS, short_name
from d2s_eval.readers.ratings.sheet import ROWS_A_FILE, Sheet
from d2s_eval.readers.tables.headers import fold
from d2s_eval.wording import counted

_ANSWER_ROLES = ("score", "label", "choice")  # Each of these may list several columns of answers.
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|avg|median|std ?dev):?", re.IGNORECASE)
_SUMMARY_ROWS = 5
_SEGMENT = re.compile(r"(global)?seg(ment)?(id)?")
# The columns in which survey tools say that an answer may not count, and the values that say so.
_DOUBTS = {
    "assignmentstatus": ("rejected",),
    "status": ("rejected", "survey preview", "survey test", "spam", "returned", "timed-out"),
    "finished": ("0", "false", "no"),
    "wascancelled": ("1", "true"),
}


def choose_columns(sheet: Sheet) -> None:
    """Settle the user's choices, and then the rater, item and paper, which every layout has."""
    chosen = sheet.options.columns
    if unknown := chosen.keys() - SYNONYMS.keys():
        raise sheet.refusal(f"{min(unknown)!r} is not a role; use one of {', '.join(SYNONYMS)}")
    for role, listed in chosen.items():
        if listed and role not in _ANSWER_ROLES:
            sheet.roles[role] = _joined(sheet, sheet.require_all(listed))
    answers = [sheet.require(name) for name in sheet.options.systems]
    for role in _ANSWER_ROLES:
        if "{" not in (listed := chosen.get(role, "")):
            answers += sheet.require_all(listed)
    taken = [*sheet.roles.values(), *answers]
    if twice := [column for column in sheet.roles.values() if taken.count(column) > 1]:
        raise sheet.refusal(f"the column {twice[0]!r} is chosen for two roles")
    sheet.roles |= {role: column for role in ("rater", "item", "paper") if (column := sheet.find(role))}
    _guess_from_ids(sheet)


def read_keys(sheet: Sheet, *roles: str) -> pd.DataFrame:
    """Read the rater, paper, item, dimension and exclusion, and these other roles, wherever each has a column."""
    keys = pd.DataFrame(index=sheet.rows.index)
    for role in ("rater", "paper", "item", "dimension", *roles):
        if column := sheet.take(role):
            if role == "position":
                keys[role] = numbers_in(sheet, sheet.rows[column], role)
            elif role in ("paper", "round"):
                keys[role] = optional_names(sheet, sheet.rows[column], role)
            else:
                keys[role] = names_in(sheet, column, role)
    if column := sheet.take("excluded"):
        doubted = _doubted(sheet, column)
        keys["excluded"] = words_in(sheet, column, FLAGS, "true or false") if doubted is None else doubted
        keys["excluded"] = keys["excluded"].astype(bool)
    return keys


def require_roles(sheet: Sheet, *roles: str) -> None:
    for role in roles:
        if not sheet.find(role):
            raise sheet.lacking(role)


def refuse_totals(sheet: Sheet) -> None:
    """Refuse a spreadsheet's row of totals or means, which would count as one more rater or item."""
    for role in ("rater", "item"):
        if role not in sheet.roles:
            continue
        cells = sheet.rows[sheet.roles[role]]
        last = cells.groupby(cells.index // ROWS_A_FILE).tail(_SUMMARY_ROWS)
        for row, cell in zip(last.index, last, strict=True):
            if _SUMMARY.fullmatch(cell.strip()) and cells.eq(cell).sum() <= len(sheet.tables):
                cause = (
                    f"the {role} {cell!r} seems to sum up other rows; delete the row, or rename the {role}"
                )
                raise sheet.refusal(cause, row)


def refuse_judges_among_raters(sheets: Sequence[Sheet]) -> None:
    """Refuse a table of judges beside one of raters. Alone it may be people's, but then it is likely a model's."""
    judged: list[Sheet] = []
    rated: list[Sheet] = []
    for sheet in sheets:
        if column := sheet.roles.get("rater"):
            (judged if column == sheet.column("judge", "judge id") else rated).append(sheet)
    if judged and rated:
        raise judged[0].refusal(
            f"its answers are by “{judged[0].roles['rater']}”, and those of {rated[0].name} by "
            f"“{rated[0].roles['rater']}”. Models' answers must not count as people's, so give them as the judges' "
            "tables (--judges). If these judges are people, rename their column to “rater”"
        )


def note_doubts(sheet: Sheet) -> None:
    """Say how many rows a survey tool marks as rejected, unfinished or a test. Leaving them out is the user's call."""
    for column in sheet.unused():
        doubted = _doubted(sheet, column)
        if doubted is not None and doubted.any():
            values = " or ".join(f"“{value}”" for value in sheet.rows[column][doubted].unique())
            sheet.notes.append(
                f"Included: {counted(int(doubted.sum()), 'row')} with {values} in “{column}”. "
                f"To leave such rows out, choose the column excluded={column}."
            )


def drop_excluded_rows(sheet: Sheet, frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the excluded rows of raters who also have others. The statistics exclude, and put back, whole raters."""
    if "excluded" not in frame:
        return frame
    is_dropped = frame["excluded"] & ~frame.groupby("rater")["excluded"].transform("all")
    if is_dropped.any():
        sheet.notes.append(f"Left out as excluded: {counted(frame.index[is_dropped].nunique(), 'row')}.")
    return frame[~is_dropped.to_numpy()]


def _doubted(sheet: Sheet, column: str) -> "pd.Series[bool] | None":
    if (values := _DOUBTS.get(fold(column))) is None:
        return None
    cells = sheet.rows[column]
    found = cells.isin([cell for cell in cells.unique() if plain(cell) in values])
    if column == sheet.roles.get("excluded") and cells.str.fullmatch(r"\d+").all() and "0" not in values:
        advice = Advice("export its words, or choose another column", "columns", "excluded=NAME")
        raise sheet.refusal(f"{column!r} holds codes, whose meaning is not known", advice=[advice])
    return found


def _joined(sheet: Sheet, columns: list[str]) -> str:
    """Make one column of several, as for an item that is a question and a turn."""
    if not columns:
        raise sheet.refusal("a role is given commas but no column")
    first, *rest = columns
    if not rest:
        return first
    cells = sheet.rows[first].str.cat(sheet.rows[rest], sep="/")
    return sheet.derive(",".join(columns), cells, columns)


def _guess_from_ids(sheet: Sheet) -> None:
    """Give roles to the columns whose names mean them only when no better column is there."""

    def guess(role: str, *names: str) -> str | None:
        column = sheet.column(*names)
        is_open = role not in sheet.roles and role not in sheet.options.columns
        return column if is_open and column not in sheet.roles.values() else None

    if column := guess("rater", "response id", "email address", "email"):
        sheet.roles["rater"] = column
    # An id that never repeats numbers the rows.
    if (column := guess("item", "task id", "id")) and sheet.rows[column].duplicated().any():
        sheet.roles["item"] = column
    # The segments of one document share a source, as the slides of one paper do.
    is_segment = _SEGMENT.fullmatch(fold(short_name(sheet.roles.get("item", ""))))
    if is_segment and (column := guess("paper", "doc", "doc name", "document id", "doc id")):
        sheet.roles["paper"] = column
        sheet.notes.append(
            f"Segments are grouped by “{column}”, so a finding must carry over to new documents. "
            "To count each segment by itself, choose no column for paper."
        )
