"""Reads what our own exports say beside the answers, which must not be lost on the way back in."""

from collections.abc import Iterator, Sequence

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings.cells import FLAGS, spell, words_in
from d2s_eval.readers.ratings.sheet import Sheet, first_row

_KINDS_OF_RATER = ("real", "pilot", "simulated")


def lower_is_better(sheet: Sheet, frame: pd.DataFrame) -> set[str]:
    """Find the frame's dimensions whose rows say that lower is better."""
    column = sheet.column("lower is better")
    if not column or frame.empty or "dimension" not in frame:
        return set()
    sheet.use(column, "the direction of a dimension")
    is_lower = words_in(sheet, column, FLAGS, "true or false").astype(bool).loc[frame.index].to_numpy()
    found = set(frame["dimension"][is_lower])
    if (differs := frame["dimension"].isin(found) & ~is_lower).any():
        raise sheet.refusal(f"{column!r} must be the same on all the rows of a dimension", first_row(differs))
    return found


def system_notes(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Yield each system that has a note, such as "not fine-tuned", with its display name."""
    for role in ("system", "system_a", "system_b"):
        if (column := sheet.roles.get(role)) and (notes := f"{role}_note") in sheet.rows:
            noted = sheet.rows.loc[sheet.rows[notes].ne(""), [column, notes]].drop_duplicates()
            if len(noted):
                sheet.use(notes, "the note on a system")
            for cell, note in noted.itertuples(index=False):
                system = spell(sheet, cell, "system")
                yield system, f"{system} ({note})"


def trial_kind(name: str, sheets: Sequence[Sheet]) -> str | None:
    """Return "pilot" or "simulated" if the answers are a trial's. They never mix with others."""
    marked = [sheet for sheet in sheets if "data" in sheet.rows]
    kinds = {kind for sheet in marked for kind in sheet.rows["data"].unique() if kind in _KINDS_OF_RATER}
    if len(kinds) > 1:
        raise InputError(
            name, f"its column 'data' mixes {' and '.join(sorted(kinds))} raters; keep the rows of one kind"
        )
    trial = next(iter(kinds - {"real"}), None)
    for sheet in marked if trial else ():
        sheet.use("data", "the kind of rater")
    return trial
