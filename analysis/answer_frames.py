"""A cohort's answers as data frames, for a worker to analyse."""

import pandas as pd

from analysis.answer_tables import answer_table, design_of, export_name, group_column
from annotation.cohorts import Cohort
from d2s_eval.readers.ratings import NO_GROUP


def answer_frames(
    cohort: Cohort, last_submission: int | None = None, by: str = ""
) -> dict[str, pd.DataFrame]:
    """Return each analysed table by its name. Exclusions are left to the caller, who knows whose moment counts."""
    frames = {}
    for table in {each.table for each in design_of(cohort).asked if each.table.analysed_as}:
        header, rows = answer_table(cohort, export_name(table), last_submission, by)
        frame = pd.DataFrame(rows, columns=list(header))
        frame = frame.drop(columns=["excluded", "stopping_rule"], errors="ignore")
        frames[table.name] = frame.replace({group_column(by): {"": NO_GROUP}}) if by else frame
    return frames
