"""The job that runs the statistics, so that no page waits for a model to be fitted."""

import json
from collections.abc import Mapping
from typing import Any

from analysis import exports
from analysis.forms import RatingsForm
from analysis.models import Analysis, analysing_code
from analysis.uploads import read_stored
from annotation.models import Kind, Plan
from d2s_eval.design.protocol import Design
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
        result: Mapping[str, Any] = {**_analyse_study(analysis, analysis.plan), "trial": trial}
        labels = {name: str(version) for name, version in analysis.plan.versions_by_name().items()}
    else:
        # Only a table that an earlier release accepted can be refused here, and its page shows the advice.
        with analysis.file.open() as file, RatingsForm().naming_fields():
            table = read_stored(analysis.title, file.read(), analysis.options)
        result, labels = analyse_table(table), table.labels
    Analysis.objects.filter(pk=analysis_id).update(
        result_json=json.dumps(result),
        made_by=analysing_code(),
        earlier_json=analysis.first_json,
        labels=labels,
        figures=draw_figures(result, labels),
    )
    return Outcome("", analysis.get_absolute_url(), "See the report")


def _analyse_study(analysis: Analysis, plan: Plan) -> RatingsResult:
    import pandas as pd

    from d2s_eval.stats.analysis import analyze

    def frame(table: exports.Table) -> pd.DataFrame:
        header, rows = table
        return pd.DataFrame(rows, columns=list(header)).drop(columns="excluded")

    design, cohort = plan.design_as(Design), analysis.cohort
    return analyze(
        frame(exports.ratings(cohort, analysis.last_submission)),
        rankings=frame(exports.rankings(cohort, analysis.last_submission)) if design.ranking else None,
        excluded=analysis.exclusions.keys(),
        scale=design.scale,
        seed=design.seed,
    )
