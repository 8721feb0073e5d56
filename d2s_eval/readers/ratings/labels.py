"""Reads nominal labels, long or with a column for each annotator, for measuring agreement."""

import pandas as pd

from d2s_eval.readers.numbers import as_number, plain
from d2s_eval.readers.ratings.cells import answers_in, is_missing, note_unanswered, optional_names, spell
from d2s_eval.readers.ratings.keys import read_keys, require_roles
from d2s_eval.readers.ratings.repeats import drop_copies, refuse_repeats
from d2s_eval.readers.ratings.score_columns import NAMES_A_RATER, is_bookkeeping
from d2s_eval.readers.ratings.sheet import Sheet
from d2s_eval.wording import counted

_MOST_LABELS = 50
_LONGEST_LABEL = 60


def holds_labels(sheet: Sheet) -> bool:
    if sheet.find("system"):
        return False
    return bool(sheet.find("label") if sheet.find("rater") else _annotators(sheet))


def read_labels(sheet: Sheet) -> pd.DataFrame:
    require_roles(sheet, "item")
    listed, is_long = sheet.options.columns.get("label"), bool(sheet.find("rater"))
    if listed:
        columns = sheet.require_all(listed)
    elif is_long:
        columns = [str(sheet.find("label"))]
    else:
        columns = _annotators(sheet)
    if is_long == (len(columns) > 1):
        raise sheet.lacking("label" if is_long else "rater")
    keys = read_keys(sheet, "system")
    sheet.uses = [(column, "annotator" if role == "rater" else role) for column, role in sheet.uses]
    labels = pd.DataFrame({each: optional_names(sheet, answers_in(sheet, each), "label") for each in columns})
    note_unanswered(sheet, labels.eq(""), "label")
    for column in columns:
        sheet.use(column, "label" if is_long else "the labels of an annotator")
    frame = pd.concat(
        keys.assign(rater=keys["rater"] if is_long else spell(sheet, column, "rater"), label=labels[column])
        for column in columns
    )
    is_kept = frame["label"].ne("")
    if "excluded" in keys and keys["excluded"].any():
        sheet.notes.append(f"Left out as excluded: {counted(int(keys['excluded'].sum()), 'row')}.")
        is_kept &= ~frame["excluded"]
    frame = drop_copies(sheet, frame[is_kept.to_numpy()])
    if frame.empty:
        raise sheet.refusal("has no labels")
    refuse_repeats(sheet, frame)
    for role in ("paper", "system", "dimension"):
        # Items may be numbered afresh in each paper, and each system's output is labelled by itself.
        if role in frame and frame.groupby("item")[role].nunique().max() > 1:
            frame = frame.assign(item=frame[role] + "/" + frame["item"])
    return frame.rename(columns={"rater": "annotator"})[["annotator", "item", "label"]]


def _annotators(sheet: Sheet) -> list[str]:
    """Find the columns that share a few labels. Numbers count only under names such as "rater 1"."""
    if not sheet.find("item"):
        return []
    spare = [
        column
        for column in sheet.rows.columns
        if column not in sheet.roles.values() and not is_bookkeeping(column)
    ]
    if len(named := [column for column in spare if NAMES_A_RATER.fullmatch(column)]) > 1:
        return named
    labels = {}
    for column in spare:
        found = {plain(cell) for cell in sheet.rows[column].unique() if not is_missing(cell)}
        is_short = len(found) <= _MOST_LABELS and all(len(label) <= _LONGEST_LABEL for label in found)
        if is_short and any(as_number(label) is None for label in found):
            labels[column] = found
    return [
        column
        for column, own in labels.items()
        if any(own & labels[other] for other in labels if other != column)
    ]
