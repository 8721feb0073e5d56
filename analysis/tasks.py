"""The job that runs the statistics, so that no page waits for a model to be fitted."""

import json
from collections.abc import Mapping
from typing import Any

from analysis.answer_tables import answer_table, export_name, group_column
from analysis.forms import RatingsForm
from analysis.models import Analysis, analysing_code
from analysis.uploads import read_stored
from annotation.models import Kind
from d2s_eval.jobs.queueing import Outcome, Progress
from d2s_eval.stats.schema import RatingsResult


def analyse(progress: Progress, analysis_id: int) -> Outcome | None:
    # Imported here, since only a worker should pay for loading the scientific stack.
    from analysis.documents import draw_figures
    from d2s_eval.python_api.tables import analyse_table

    analysis = Analysis.objects.filter(pk=analysis_id).first()
    if analysis is None:  # The data has changed since, or a rater has withdrawn.
        return None
    if analysis.plan:
        trial = None if analysis.kind == Kind.REAL else analysis.kind
        result: Mapping[str, Any] = {**_analyse_study(analysis), "trial": trial}
        labels = {name: str(version) for name, version in analysis.plan.versions_by_name().items()}
    else:
        # Only a table that an earlier release accepted can be refused here, and its page shows the advice.
        with analysis.file.open() as file, RatingsForm().naming_fields():
            table = read_stored(analysis.title, file.read(), analysis.options)
        result, labels = analyse_table(table, difference=analysis.options.get("difference")), table.labels
    Analysis.objects.filter(pk=analysis_id).update(
        result_json=json.dumps(result),
        made_by=analysing_code(),
        earlier_json=analysis.first_json,
        labels=labels,
        figures=draw_figures(result, labels),
    )
    return Outcome("", analysis.get_absolute_url(), "See the report")


def _analyse_study(analysis: Analysis) -> RatingsResult:
    import pandas as pd

    from d2s_eval.questions.summaries import summarise
    from d2s_eval.readers.ratings import NO_GROUP

    design, by = analysis.design, analysis.split_by
    column = group_column(by) if by else None
    frames = {}
    for table in {each.table for each in design.asked if each.table.analysed_as}:
        header, rows = answer_table(analysis.cohort, export_name(table), analysis.last_submission, by)
        # Only the exclusions of the analysis's own moment count.
        frame = pd.DataFrame(rows, columns=list(header)).drop(columns="excluded")
        frames[table.name] = frame.replace({column: {"": NO_GROUP}}) if column else frame
    result = summarise(design.asked, frames, excluded=analysis.exclusions.keys(), seed=design.seed, by=column)
    assert result is not None, "A study of free text alone gets no analysis."
    if split := result["by"]:
        split["column"] = by  # The report names the field, whatever its column had to be called.
    return result
