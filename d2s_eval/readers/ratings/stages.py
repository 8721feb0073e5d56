"""Reads what the table of a study in stages says beside its answers: each row's stage, and the stopping rule."""

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings.sheet import Sheet, first_row


def stated_rule(name: str, sheets: list[Sheet]) -> str:
    """Return the text of the column “stopping_rule”, which is the same on every row that has one."""
    rules: set[str] = set()
    for sheet in sheets:
        if column := sheet.column("stopping rule"):
            sheet.use(column, "the stopping rule")
            rules.update(sheet.rows[column].unique())
    if len(rules := rules - {""}) > 1:
        raise InputError(name, "has several stopping rules; analyse one study at a time")
    return next(iter(rules), "")


def read_stages(sheet: Sheet, has_rule: bool) -> "pd.Series[float] | None":
    """Read the column “stage”, which means something only beside a stopping rule."""
    column = sheet.column("stage")
    if not has_rule:
        if column and sheet.rows[column].nunique() > 1 and sheet.rows[column].str.isdecimal().all():
            sheet.notes.append(
                f"The verdicts take no account of “{column}”. If the study could stop early, give its stopping rule."
            )
        return None
    if not column:
        raise sheet.refusal("needs a column “stage” for the stopping rule")
    sheet.use(column, "the stage")
    cells = sheet.rows[column].str.strip()
    if (is_bad := ~cells.str.fullmatch(r"[0-9]{1,3}(\.0)?")).any():
        raise sheet.refusal("the stage is not a whole number", first_row(is_bad))
    return cells.astype(float)
