"""The judges' answers as tables of their own. Every row says that a model gave it."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis.answer_tables import answer_tables, filled_tables
from analysis.judges.reports import frozen_plan
from annotation.cohorts import Cohort
from annotation.models import Plan
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.web.downloads import Cell, Export, in_batches

REPLIES = "replies"
_ABOUT = ("judge", "answered_by", "judge_model", "paper", "item")
_FIELDS = ("judge__name", "judge__model", "item__paper__key", "item__key")
_SIDES = ("system", "system_a", "system_b")


def judged_tables(plan: Plan) -> list[str]:
    return [name for name in filled_tables(plan.design_as(Design)) if answer_tables()[name].analysed_as]


def export_judges(cohort: Cohort, table: str = "") -> Export:
    """Export the judges' answers to one kind of question, by default the first, or else their raw replies."""
    plan = frozen_plan(cohort)
    names = [*judged_tables(plan), REPLIES]
    if (table := table or names[0]) not in names:
        raise Refusal(
            f"The judges of {cohort.study} fill no table “{table}”. Their tables are: {', '.join(names)}."
        )
    name = f"{cohort.slug}-model-judges-{table}"
    if table == REPLIES:
        header = (*_ABOUT, "systems", "attempt", "prompt", "answer", "problem", "model_reported")
        return Export(name, header, _attempts(plan))
    own = answer_tables()[table].columns
    notes = {system: version.note for system, version in plan.versions_by_name().items()}
    sides = [side for side in _SIDES if side in own]
    columns = (*_ABOUT, "dimension", *own, *(["position"] if "system" in own else []), "round")
    rows = (
        (*map(row.get, columns), *(notes.get(row[side], "") for side in sides))
        for row in answer_rows(plan, table)
    )
    return Export(name, (*columns, *(f"{side}_note" for side in sides)), rows)


def uploaded_tables(plan: Plan) -> Iterator[Export]:
    """Give the uploaded scores as they were read. They are numbered, since a file's name could name someone."""
    for number, upload in enumerate(plan.study.score_tables.all(), start=1):
        for kind, columns in upload.columns.items():
            names = ["rater", *sorted(columns.keys() - {"rater"})]
            rows = zip(*(columns[name] for name in names), strict=True)
            yield Export(f"uploaded-{number}-{kind}", ("judge", *names[1:]), rows)


def answer_rows(plan: Plan, table: str) -> Iterator[dict[str, Any]]:
    for *fields, number, rows in in_batches(plan.judge_replies.all(), *_FIELDS, "id", "rows"):
        about = dict(zip(_ABOUT, _about(*fields), strict=True)) | {"round": str(number)}
        yield from (about | row for row in rows.get(table, ()))


def _attempts(plan: Plan) -> Iterator[Sequence[Cell]]:
    replies = in_batches(plan.judge_replies.all(), *_FIELDS, "systems", "prompt", "attempts")
    for *fields, systems, prompt, attempts in replies:
        for number, each in enumerate(attempts, start=1):
            said = prompt + each["added"], each["answer"], each["problem"], each["answered_by"]
            yield *_about(*fields), ", ".join(systems), number, *said


def _about(judge: str, model: str, paper: str | None, item: str) -> tuple[str, ...]:
    return judge, "model", model, paper or "", item
