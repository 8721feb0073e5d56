"""Answers of every type in one form: a row for each rater and unit, which is an output, a comparison or an item.

A row's `value` is a number that can be averaged: a score, a penalty, the choice of the leading option, or the lead
(1, 0 or -1) of `system` over `rival`. Its `label` is what two answers share when they are the same choice.
"""

import numpy as np
import pandas as pd

from d2s_eval.stats.answers.comparisons import Choices, HeadToHead, Picks, Ranks
from d2s_eval.stats.answers.options import Options
from d2s_eval.stats.answers.ratings import Ratings
from d2s_eval.stats.answers.spans import Spans
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.frames import Factor, Scores

OUTPUT = ["paper", "item", "system"]
UNIT = [*OUTPUT, "rival"]
COMPARISONS = ("choices", "picks", "rankings")
_TABLES: dict[str, type[Choices | Picks | Ranks | Options | Spans]] = {
    "choices": Choices,
    "picks": Picks,
    "rankings": Ranks,
    "options": Options,
    "spans": Spans,
}


def read_answers(kind: str, frame: pd.DataFrame, settings: Settings) -> Answers:
    return Ratings(frame, settings, None) if kind == "ratings" else _TABLES[kind](frame, settings)


def answers_of(table: Answers, leading: str) -> pd.DataFrame:
    """List the answers to a table's one question, repeats included. `order` is 1 where `system` was shown first."""
    scores = table.scores
    rows = names_of(scores).assign(answer=table.answer, value=scores.value)
    if isinstance(table, HeadToHead):
        return _meetings(rows.assign(position=table.position).dropna(subset="value"), table.has_ties)
    if isinstance(table, Options):
        option = pd.Series(_names(table.option)).str.casefold()
        chosen = option[scores.value == 1].sort_values().groupby(rows["answer"]).agg(", ".join)
        rows["label"] = rows["answer"].map(chosen).astype(object).fillna("none of these")
        rows["value"] *= option.eq(leading.casefold())
    rows = rows.dropna(subset="value")
    rows["value"] = rows.groupby("answer")["value"].transform("sum")
    rows = rows.drop_duplicates("answer").assign(rival="", order=0)
    return rows if "label" in rows else rows.assign(label="")


def names_of(scores: Scores) -> pd.DataFrame:
    return pd.DataFrame({role: _names(getattr(scores, role)) for role in ("rater", *OUTPUT)}, dtype=str)


def merge_repeats(answers: pd.DataFrame) -> pd.DataFrame:
    """Leave one row for each rater and unit. Scores are averaged, and opposite choices make a tie."""
    merged = answers.groupby(["rater", *UNIT], as_index=False).agg(
        value=("value", "mean"), label=("label", "first")
    )
    if are_comparisons(merged):
        merged["value"] = np.sign(merged["value"])
        merged["label"] = merged["value"].astype(int).astype(str)
    return merged


def are_comparisons(units: pd.DataFrame) -> bool:
    return bool(units["rival"].ne("").any())


def with_others(people: pd.DataFrame) -> pd.DataFrame:
    """Add the number of other raters of each row's unit, their mean, and the share of them who chose alike."""
    unit = people.groupby(UNIT)["value"]
    others = unit.transform("size") - 1
    alike = people.groupby([*UNIT, "label"])["value"].transform("size") - 1
    known = others.where(others > 0)
    return people.assign(
        n_others=others, others=(unit.transform("sum") - people["value"]) / known, alike=alike / known
    )


def _names(factor: Factor) -> "np.ndarray[tuple[int], np.dtype[np.object_]]":
    return np.array(factor.names, dtype=object)[factor.codes]


def _meetings(rows: pd.DataFrame, has_ties: bool) -> pd.DataFrame:
    rivals = rows[["answer", "system", "value", "position"]].set_axis(
        ["answer", "rival", "theirs", "at"], axis=1
    )
    met = rows.merge(rivals, on="answer")
    met = met[(met["system"] < met["rival"]) & (has_ties | met["value"].ne(met["theirs"]))]
    lead, order = np.sign(met["value"] - met["theirs"]), np.sign((met["at"] - met["position"]).fillna(0))
    return met.assign(value=lead, order=order, label="")[["rater", *UNIT, "value", "label", "order"]]
