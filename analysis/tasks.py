"""The job that runs the statistics, so that no page waits for a model to be fitted."""

import json
from collections.abc import Mapping
from typing import Any

from analysis.answer_tables import group_column, rule_of
from analysis.forms import RatingsForm
from analysis.judges.reports import update_report
from analysis.models import Analysis, analysing_code
from analysis.uploads import read_stored, unpack
from annotation.models import Kind
from d2s_eval.jobs.queueing import Outcome, Progress
from d2s_eval.stats.schema import RatingsResult


def analyse(progress: Progress, analysis_id: int) -> Outcome | None:
    # Imported here, since only a worker should pay for loading the scientific stack.
    from analysis.documents import draw_figures
    from d2s_eval.python_api.judges import with_judges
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
            upload = analysis.title, file.read(), analysis.options
            table = read_stored(*upload)
            result, labels = analyse_table(table, difference=analysis.options.get("difference")), table.labels
            result = with_judges(result, table, unpack(*upload)[1], analysis.options)
    Analysis.objects.filter(pk=analysis_id).update(
        result_json=json.dumps(result),
        made_by=analysing_code(),
        earlier_json=analysis.first_json,
        labels=labels,
        figures=draw_figures(result, labels),
    )
    if stored := Analysis.objects.filter(pk=analysis_id).first():
        update_report(stored)
    return Outcome("", analysis.get_absolute_url(), "See the report")


def _analyse_study(analysis: Analysis) -> RatingsResult:
    from analysis.answer_frames import answer_frames
    from d2s_eval.questions.summaries import summarise

    design, by = analysis.design, analysis.split_by
    result = summarise(
        design.asked,
        answer_frames(analysis.cohort, analysis.last_submission, by),
        excluded=analysis.exclusions.keys(),
        seed=design.seed,
        by=group_column(by) if by else None,
        difference=design.differences or None,
        stopping=rule_of(analysis.cohort),
    )
    assert result is not None, "A study of free text alone gets no analysis."
    if split := result["by"]:
        split["column"] = by  # The report names the field, whatever its column had to be called.
    return result
