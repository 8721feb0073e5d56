"""Reads ranks, and answers that are one or several of some options."""

import pandas as pd

from d2s_eval.readers.ratings.cells import (
    FLAGS,
    answers_in,
    names_in,
    note_unanswered,
    numbers_in,
    optional_names,
    words_in,
)
from d2s_eval.readers.ratings.keys import read_keys, require_roles
from d2s_eval.readers.ratings.repeats import admit_repeats, drop_copies, refuse_repeats
from d2s_eval.readers.ratings.roles import short_name
from d2s_eval.readers.ratings.sheet import Sheet


def read_ranks(sheet: Sheet) -> pd.DataFrame:
    keys = outputs_shown(sheet, "ranking")
    column = str(sheet.take("rank", required=True))
    ranks = numbers_in(sheet, answers_in(sheet, column), "rank", whole=False)
    note_unanswered(sheet, ranks.isna().to_frame(column), "rank")
    sheet.notes.append("The lowest rank was read as the best.")
    return without_repeats(sheet, keys.assign(rank=ranks).dropna(subset="rank"))


def read_options(sheet: Sheet) -> pd.DataFrame:
    """Read a row for each option offered or, with no column `chosen`, a row for each answer."""
    require_roles(sheet, "rater", "item")
    keys = read_keys(sheet, "position", "round")
    system, column = sheet.take("system"), str(sheet.take("option", required=True))
    keys["system"] = optional_names(sheet, sheet.rows[system], "system") if system else ""
    keys["dimension"] = keys.get("dimension", short_name(column))
    if chosen := sheet.take("chosen"):
        keys["option"] = names_in(sheet, column, "option")
        return without_repeats(
            sheet, keys.assign(chosen=words_in(sheet, chosen, FLAGS, "1 or 0").astype(int))
        )
    options = optional_names(sheet, answers_in(sheet, column), "option")
    note_unanswered(sheet, options.eq("").to_frame(column), "option")
    answers = drop_copies(sheet, keys.assign(answer=options)[options.ne("")])
    admit_repeats(sheet, answers, "Each counts as an answer.")
    return offer_options(answers, answers[["dimension", "answer"]].drop_duplicates())


def offer_options(answers: pd.DataFrame, offered: pd.DataFrame) -> pd.DataFrame:
    """Turn each `answer` into a row for each that `offered` lists for its dimension."""
    keys = [key for key in ("rater", "paper", "item", "system", "dimension") if key in answers]
    numbered = answers.assign(round=answers.groupby(keys).cumcount().astype(str), row=answers.index)
    frame = numbered.merge(offered.rename(columns={"answer": "option"}), on="dimension").set_index("row")
    return frame.assign(chosen=frame["answer"].eq(frame["option"]).astype(int)).drop(columns="answer")


def outputs_shown(sheet: Sheet, question: str) -> pd.DataFrame:
    require_roles(sheet, "rater", "item", "system")
    keys = read_keys(sheet, "system", "position", "round")
    return keys.assign(dimension=keys.get("dimension", question))


def without_repeats(sheet: Sheet, frame: pd.DataFrame) -> pd.DataFrame:
    frame = drop_copies(sheet, frame)
    refuse_repeats(sheet, frame)
    return frame
