"""Tables of scores that judges or metrics gave elsewhere. One is stored whole or not at all."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import JSONField, Value
from django.db.models.functions import Cast

from analysis.judges.models import ScoreTable
from analysis.judges.reports import frozen_plan, shown_outputs, update_reports
from annotation.cohorts import Cohort
from annotation.lifecycle import lock
from annotation.models import Plan, Study
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.readers.errors import InputError
from d2s_eval.stats.judges.schema import EVERY_QUESTION, MAX_JUDGES

if TYPE_CHECKING:
    import pandas as pd

OPTIONS = ("columns", "missing", "encoding")
MOST_UPLOADED_JUDGES = (
    MAX_JUDGES // 2
)  # The rest is room for endpoints, metrics and the outputs' own columns.


def upload_scores(
    cohort: Cohort,
    name: str,
    content: bytes,
    *,
    columns: Mapping[str, str] = {},
    missing: Sequence[str] = (),
    encoding: str | None = None,
) -> ScoreTable:
    """Read and store a table. The same one again changes nothing."""
    # Imported here, since only this request needs pandas.
    import pandas as pd

    from d2s_eval.readers.judges import EXPECTED_COLUMNS, Judged, Rated, read_judges
    from d2s_eval.readers.tables import parse_table

    study, plan, checksum = cohort.study, frozen_plan(cohort), hashlib.sha256(content).hexdigest()
    outputs = shown_outputs(plan).values_list("item__paper__key", "item__key", "version__system__name")
    shown = {(paper or "", item, system) for paper, item, system in outputs}
    questions = [each.name for each in plan.design_as(Design).asked]
    rated = Rated({each[:2] for each in shown}, {each[2] for each in shown}, questions)
    parsed = parse_table(name, content, expected=EXPECTED_COLUMNS, encoding=encoding or None)
    judged = read_judges(parsed, rated, columns=columns, missing=missing)
    if not any(
        row[0] in (EVERY_QUESTION, *questions) and row[1:] in shown
        for frame in judged.frames.values()
        for row in frame.rename(columns={"system_a": "system"})
        .reindex(columns=["dimension", "paper", "item", "system"])
        .itertuples(index=False, name=None)
    ):
        raise InputError(name, f"has no row about an output of {study}. {_names_to_use(plan, min(shown))}")

    judges = sorted({judge for frame in judged.frames.values() for judge in frame["rater"].unique()})
    try:
        stored = {kind: _as_columns(kind, frame) for kind, frame in judged.frames.items()}
    except ValueError as error:
        raise InputError(name, str(error)) from error
    encoded = Cast(Value(json.dumps(stored)), JSONField())  # Encoded before the lock is taken.
    with transaction.atomic():
        lock(study)
        if known := study.score_tables.filter(checksum=checksum).first():
            return known
        _check_names(study, judges)
        for earlier in study.score_tables.all():
            if set(earlier.judges).intersection(judges):
                frames = {kind: pd.DataFrame(each) for kind, each in earlier.columns.items()}
                Judged(frames).add(judged, name, earlier.name)
        created = study.score_tables.create(
            name=name[-255:], checksum=checksum, judges=judges, columns=encoded, notes=judged.notes
        )
    update_reports(plan)
    return study.score_tables.defer("columns").get(pk=created.pk)


def remove_scores(table: ScoreTable) -> None:
    table.delete()
    for plan in table.study.plans.defer("frame"):
        update_reports(plan)


def _as_columns(kind: str, frame: "pd.DataFrame") -> dict[str, list[Any]]:
    """Turn a long table into JSON, having checked it as the statistics will."""
    from d2s_eval.stats.answers.table import Settings
    from d2s_eval.stats.judges.units import read_answers
    from d2s_eval.stats.results import as_json

    read_answers(kind, frame, Settings())
    return as_json({column: frame[column].tolist() for column in frame.columns})


def _names_to_use(plan: Plan, example: tuple[str, str, str]) -> str:
    _, item, system = example
    questions = ", ".join(each.name for each in plan.design_as(Design).asked if each.table.analysed_as)
    return f"Name items and systems as the study does, such as {item} and {system}. Its dimensions are {questions}."


def _check_names(study: Study, judges: list[str]) -> None:
    if taken := study.workspace.judges.filter(name__in=judges, replies__plan__study=study).first():
        raise Refusal(f"{taken} has taken this study's rounds here, so the table's judge needs another name.")
    earlier = study.score_tables.values_list("judges", flat=True)
    if len(set(judges).union(*earlier)) > MOST_UPLOADED_JUDGES:
        raise Refusal(f"A study's tables can have at most {MOST_UPLOADED_JUDGES} judges in all.")
