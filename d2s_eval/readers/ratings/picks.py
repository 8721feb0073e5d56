"""Reads best and worst picks, with a row for each output shown or for each round."""

import pandas as pd

from d2s_eval.readers.numbers import plain
from d2s_eval.readers.ratings.cells import (
    names_in,
    words_in,
)
from d2s_eval.readers.ratings.keys import read_keys, require_roles
from d2s_eval.readers.ratings.repeats import drop_copies
from d2s_eval.readers.ratings.roles import short_name
from d2s_eval.readers.ratings.score_headers import find_slots
from d2s_eval.readers.ratings.selections import outputs_shown, without_repeats
from d2s_eval.readers.ratings.sheet import Sheet

_PICKS = {"best": "best", "worst": "worst"} | dict.fromkeys(["", "na", "none", "neither", "-"], "")


def holds_picks(sheet: Sheet) -> bool:
    if sheet.find("system"):
        return bool(sheet.find("pick"))
    return len(find_slots(sheet)) > 2 and all(
        sheet.column(pick, of_answers=True) for pick in ("best", "worst")
    )


def read_picks(sheet: Sheet) -> pd.DataFrame:
    if not sheet.find("pick"):
        return _read_rounds_of_picks(sheet)
    keys = outputs_shown(sheet, "best and worst")
    picks = words_in(sheet, str(sheet.take("pick", required=True)), _PICKS, "best, worst or empty")
    return without_repeats(sheet, keys.assign(pick=picks))


def _read_rounds_of_picks(sheet: Sheet) -> pd.DataFrame:
    """Read a row for each round: system1, system2, system3, best and worst. A pick names a system or its place."""
    require_roles(sheet, "rater", "item")
    keys = read_keys(sheet)
    keys = keys.assign(dimension=keys.get("dimension", "best and worst"))
    shown = []
    for place, (slot, column) in enumerate(
        sorted(find_slots(sheet).items(), key=lambda each: each[0].zfill(2))
    ):
        sheet.use(column, "system")
        labels = {slot, plain(short_name(column)), chr(ord("a") + place)}
        shown.append((names_in(sheet, column, "system"), labels))
    picks = [pd.Series("", keys.index) for _ in shown]
    for pick in ("best", "worst"):
        sheet.use(column := str(sheet.column(pick, of_answers=True)), pick)
        cells = sheet.rows[column].map(plain)
        matches = [cells.eq(systems.map(plain)) for systems, _ in shown]
        by_place = [cells.isin(labels) for _, labels in shown]
        named, placed = (sum(int(match.sum()) for match in reading) for reading in (matches, by_place))
        if named == placed == len(cells) and not all(map(pd.Series.equals, matches, by_place)):
            raise sheet.refusal(f"{column!r} may name either places or systems; rename the systems")
        matches = by_place if placed > named else matches
        is_new = pd.concat([match & each.eq("") for match, each in zip(matches, picks, strict=True)], axis=1)
        if (is_unclear := is_new.sum(axis=1).ne(1)).any():
            cause = f"{column!r} must name one of the row's systems or places, and best and worst must differ"
            raise sheet.refusal(cause, *keys.index[is_unclear])
        picks = [each.mask(match, pick) for match, each in zip(matches, picks, strict=True)]
    frame = pd.concat(
        keys.assign(system=systems, position=place, pick=each)
        for place, ((systems, _), each) in enumerate(zip(shown, picks, strict=True), 1)
    )
    frame = drop_copies(sheet, frame.sort_index(kind="stable"))
    return frame.assign(round=frame.index.astype(str))
