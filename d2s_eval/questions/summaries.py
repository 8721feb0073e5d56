"""Summarising the answers to any mix of questions."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from d2s_eval.questions.base import RoundQuestion
from d2s_eval.questions.shorthand import OverallRanking
from d2s_eval.stats.schema import RatingsResult
from d2s_eval.stats.sequential.rule import Rule

if TYPE_CHECKING:
    import pandas as pd


def summarise(
    questions: Sequence[RoundQuestion],
    tables: Mapping[str, "pd.DataFrame"],
    *,
    excluded: Collection[str] = (),
    seed: int = 0,
    by: str | None = None,
    difference: Mapping[str, float] | None = None,
    stopping: Rule | None = None,
) -> RatingsResult | None:
    """Analyse the questions' long tables, which are given by name. Return None if all are only exported."""
    # Imported here, since finding the types imports every module of this package, and a web process needs no pandas.
    from d2s_eval.stats.analysis import analyze

    if not any(each.table.analysed_as for each in questions):
        return None
    arguments = analysis_arguments(questions, tables)
    return analyze(**arguments, excluded=excluded, seed=seed, by=by, difference=difference, stopping=stopping)


def analysis_arguments(
    questions: Sequence[RoundQuestion], tables: Mapping[str, "pd.DataFrame"]
) -> dict[str, Any]:
    """Return the tables and the questions' descriptions, under the names that the statistics take them by."""
    analysed = [each for each in questions if each.table.analysed_as]
    frames: dict[str, Any] = {each.table.analysed_as: tables[each.table.name] for each in analysed}
    if any(
        isinstance(each, OverallRanking) for each in analysed
    ):  # It is reported apart from the dimensions.
        frames["rankings"] = frames["rankings"].drop(columns="dimension", errors="ignore")
    described = {each.name: each.summary() for each in analysed if not isinstance(each, OverallRanking)}
    return frames | {"questions": described}
