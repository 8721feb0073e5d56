"""Reads a table of scores, long or wide. Its questions that were answered yes or no become options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import plain
from d2s_eval.readers.ratings.cells import YES_OR_NO, names_in, note_unanswered, spell
from d2s_eval.readers.ratings.keys import read_keys
from d2s_eval.readers.ratings.off_scale import far_off
from d2s_eval.readers.ratings.repeats import admit_repeats, drop_copies
from d2s_eval.readers.ratings.score_headers import SYSTEM_COLUMN, Headers, read_headers
from d2s_eval.readers.ratings.scores import is_yes_or_no, numeric_scale, read_scores
from d2s_eval.readers.ratings.selections import offer_options
from d2s_eval.readers.ratings.sheet import Sheet, first_row

ONLY_ITEM = "all"  # The item of a table that has none, such as one of each rater's means.
_ORDER = ("rater", "paper", "item", "system", "dimension", "score", "position", "excluded", "round")


@dataclass(frozen=True)
class Scored:
    ratings: pd.DataFrame
    options: pd.DataFrame
    scale: tuple[str, ...] | None  # The words of the points, if they are known.


def read_scored(sheet: Sheet) -> Scored:
    roles = ["position", *(["round"] if "round" in sheet.roles else [])]
    if not sheet.options.systems or "system" in sheet.roles:
        roles.insert(0, "system")
    keys = read_keys(sheet, *roles)
    headers = read_headers(sheet)
    _supply_keys(sheet, keys, headers)
    scores, words = read_scores(sheet, list(headers))
    frame = _stack(sheet, keys, headers, scores)
    note_unanswered(sheet, scores.isna(), "score")
    if words:
        points = ", ".join(f"“{word}” as {point}" for point, word in enumerate(words, 1))
        sheet.notes.append(f"The scale was read with {points}.")
    is_binary = _is_yes_or_no(sheet, frame, words)
    if not sheet.options.scale and set(frame["score"][~is_binary].dropna()) == {0, 1}:
        sheet.notes.append(
            "0 and 1 were read as scores. To compare shares of yes, give the scale as no and yes."
        )
    frame = frame[[column for column in _ORDER if column in frame]]
    if not words:
        _refuse_off_scale(sheet, frame[~is_binary], numeric_scale(sheet.options.scale))
    ratings = drop_copies(sheet, frame[~is_binary])
    answers = drop_copies(sheet, frame[is_binary].dropna(subset="score"))
    if "item" not in sheet.roles and "item" not in next(iter(headers.values())):
        _admit_no_items(sheet, frame)
    admit_repeats(sheet, ratings.dropna(subset="score"), "Such scores are averaged.")
    admit_repeats(sheet, answers, "Each counts as an answer.")
    answers = answers.assign(answer=answers["score"].map({1: "yes", 0: "no"}).astype(str)).drop(
        columns="score"
    )
    offered = (
        answers[["dimension"]].drop_duplicates().merge(pd.Series(["yes", "no"], name="answer"), how="cross")
    )
    return Scored(ratings, offer_options(answers, offered), _labels_of_points(words, sheet.options.scale))


def _supply_keys(sheet: Sheet, keys: pd.DataFrame, headers: Headers) -> None:
    """Fill in the roles that neither a column nor the headers give."""
    known = {*keys, *next(iter(headers.values()))}
    if "rater" not in known:
        if "item" in keys or "item" not in known:
            advice = Advice("if each column holds one annotator's labels, list them", "columns", "label=A,B")
            raise sheet.lacking("rater", *([advice] if len(headers) > 1 else []))
        keys["rater"] = [sheet.place(row) for row in keys.index]
        sheet.notes.append("No column names the rater, so each row was read as one rater.")
    if "item" not in known:
        keys["item"] = ONLY_ITEM
    if "dimension" not in known:
        keys["dimension"] = "score"


def _stack(sheet: Sheet, keys: pd.DataFrame, headers: Headers, scores: pd.DataFrame) -> pd.DataFrame:
    """Make a row of each score. `is_word` marks those that were written as yes or no."""
    parts = []
    for column, header in headers.items():
        sheet.use(column, _role_of_scores(header))
        cells = sheet.rows[column]
        is_word = cells.isin([cell for cell in cells.unique() if plain(cell) in YES_OR_NO])
        part = keys.assign(score=scores[column], is_word=is_word & scores[column].notna())
        for role, name in header.items():
            if role == SYSTEM_COLUMN:
                part["system"] = names_in(sheet, name, "system")
            else:
                part[role] = spell(sheet, name, role)
        parts.append(part)
    for column in dict.fromkeys(
        header[SYSTEM_COLUMN] for header in headers.values() if SYSTEM_COLUMN in header
    ):
        sheet.use(column, "system")
    frame = pd.concat(parts)
    if len(parts) > 1:  # An empty cell of a wide table is a rating that was never asked for.
        frame = frame.dropna(subset="score").sort_index(kind="stable")
    if frame["score"].isna().all():
        raise sheet.refusal("has no scores")
    return frame


def _role_of_scores(header: Mapping[str, str]) -> str:
    named = [
        role.replace(SYSTEM_COLUMN, "place")
        for role, name in header.items()
        if (role, name) != ("dimension", "score")
    ]
    return f"the scores of {'an' if named[0] == 'item' else 'a'} {' and '.join(named)}" if named else "score"


def _is_yes_or_no(sheet: Sheet, frame: pd.DataFrame, words: Sequence[str] | None) -> "pd.Series[bool]":
    """Mark the rows of the dimensions that were answered yes or no."""
    is_word = frame["is_word"]
    if (
        words and set(map(plain, words)) & YES_OR_NO.keys()
    ):  # They are points of a scale such as no, partly, yes.
        return is_word & False
    is_binary = frame["dimension"].isin(frame["dimension"][is_word]) | is_yes_or_no(sheet.options.scale)
    if (is_other := is_binary & frame["score"].notna() & ~frame["score"].isin([0, 1])).any():
        mixed = is_word & frame["dimension"].isin(frame["dimension"][is_other])
        odd = mixed if 0 < mixed.sum() <= is_other.sum() else is_other
        advice = Advice("if one of them means no answer, declare it", "missing")
        raise sheet.refusal(
            "one question has both scores and answers of yes or no", first_row(odd), advice=[advice]
        )
    return is_binary


def _admit_no_items(sheet: Sheet, frame: pd.DataFrame) -> None:
    """Accept a table without items only if it has one score for each rater, system and dimension."""
    if frame.duplicated(["rater", "system", "dimension"]).any():
        raise sheet.lacking("item")
    sheet.notes.append(
        "No column names an item, so each score was read as a rater's mean. Nothing can be said about new items."
    )


def _labels_of_points(words: tuple[str, ...] | None, scale: Sequence[str]) -> tuple[str, ...] | None:
    if words:
        # Numbers that were recoded, as by "5,4,3,2,1", no longer name the points that they stood for.
        return None if all(word.lstrip("+-−–").replace(".", "").isdecimal() for word in words) else words
    return tuple(scale) if len(scale) > 2 else None


def _refuse_off_scale(sheet: Sheet, frame: pd.DataFrame, scale: Sequence[float]) -> None:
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
    raise sheet.refusal(cause, *off.index, advice=advice)
