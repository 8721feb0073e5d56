"""Gathers what judges and metrics said about a plan's outputs, and holds it against the raters' answers."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from analysis.answer_tables import answer_table, export_name
from analysis.judges.exports import answer_rows, judged_tables
from analysis.judges.reports import shown_outputs
from analysis.models import Analysis
from analysis.scoring.models import Score
from annotation.models import Plan
from d2s_eval.design.protocol import Design
from d2s_eval.engine.metrics.names import NOVELTY, WORDS, rouges_of
from d2s_eval.questions.shorthand import OverallRanking
from d2s_eval.readers.numbers import as_number
from d2s_eval.readers.ratings.cells import is_missing
from d2s_eval.stats.frames import LARGEST_NUMBER
from d2s_eval.stats.judges.assessment import add_judges
from d2s_eval.stats.judges.schema import EVERY_QUESTION
from d2s_eval.stats.report.wording import listing

_OUTPUT = {"paper": "item__paper__key", "item": "item__key", "system": "version__system__name"}
_NO_SCORE = re.compile(
    r"(.*[ _.])?(id|idx|index|seed|time|timestamp|tstamp|date|row|turn|version|year)", re.I
)

Tables = Iterator[tuple[str, pd.DataFrame]]  # Long tables by kind, whose `rater` is the judge.


def with_judges(analysis: Analysis, plan: Plan) -> dict[str, Any]:
    """Return an analysis's result, with every judge's answers as they are now."""
    result, design = analysis.result, plan.design_as(Design)
    people = {}
    for table in {each.table for each in design.asked if each.name in result["dimensions"]}:
        header, rows = answer_table(analysis.cohort, export_name(table), analysis.last_submission)
        people[table.analysed_as] = pd.DataFrame(rows, columns=list(header)).drop(columns="excluded")

    uploads = list(plan.study.score_tables.all())
    notes = [note for upload in uploads for note in upload.notes]
    found = [*_replies(plan, notes)]
    found += [(kind, pd.DataFrame(each)) for upload in uploads for kind, each in upload.columns.items()]
    metrics, labels = _metrics(plan)
    for frame in (_extra_columns(plan, list(result["dimensions"]), notes), metrics):
        taken = {name for _, each in found for name in each["rater"].unique()}
        if clashing := sorted(taken.intersection(frame["rater"])):
            notes.append(f"Left out for having the name of another judge: the scores {listing(clashing)}.")
        found.append(("ratings", frame[~frame["rater"].isin(taken)]))
    judges = {
        kind: pd.concat([frame for own, frame in found if own == kind and len(frame)], ignore_index=True)
        for kind in {kind for kind, frame in found if len(frame)}
    }
    result = add_judges(result, people, judges, lengths=_lengths(plan), notes=notes)
    result["judging"]["labels"] = labels
    return result


def _replies(plan: Plan, notes: list[str]) -> Tables:
    closing = [each.name for each in plan.design_as(Design).asked if isinstance(each, OverallRanking)]
    for table in judged_tables(plan):
        frame = pd.DataFrame(answer_rows(plan, table)).rename(columns={"judge": "rater"})
        if len(frame):
            if (is_closing := frame["dimension"].isin(closing)).any():
                notes.append("The judges' overall rankings are exported, and not compared.")
            yield table, frame[~is_closing]


def _metrics(plan: Plan) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give the metrics that a paper would report, with their display names."""
    fields = [f"output__{field}" for field in _OUTPUT.values()]
    scored = Score.objects.filter(output__in=shown_outputs(plan)).order_by("pk")
    rows = []
    labels: dict[str, str] = {}
    for *output, task, values in scored.values_list(*fields, "output__item__task", "values"):
        own = {
            name: f"{label} ({kind.source})"
            for kind in rouges_of(task)
            for name, label in kind.headlines.items()
        }
        labels |= (own := own | NOVELTY | {WORDS: "Length in words"})
        rows += [
            (name, *output, EVERY_QUESTION, values[name]) for name in own if values.get(name) is not None
        ]
    return _scores(rows), labels


def _extra_columns(plan: Plan, questions: Collection[str], notes: list[str]) -> pd.DataFrame:
    """Take as scores the numeric columns of an upload that differ between an item's outputs."""
    outputs = shown_outputs(plan).order_by("pk")
    stored = list(outputs.values_list(*_OUTPUT.values(), "item__metadata", "provenance__metadata"))
    columns = sorted({name for *_, own in stored for name in own or () if not _NO_SCORE.fullmatch(name)})
    rows, used = [], []
    for column in columns:
        cells = ((output, str((common | (own or {})).get(column, ""))) for *output, common, own in stored)
        numbers = [(output, as_number(cell)) for output, cell in cells if not is_missing(cell)]
        if numbers and all(number is not None and abs(number) <= LARGEST_NUMBER for _, number in numbers):
            judge, question = _judge_and_question(column, questions)
            rows += [(judge, *output, question, number) for output, number in numbers]
            used.append(f"“{column}”")
    if used:
        notes.append(f"Read as scores, from the upload of the outputs: {listing(used)}.")
    return _scores(rows)


def _judge_and_question(column: str, questions: Collection[str]) -> tuple[str, str]:
    """Read a name such as "gpt-4o.coherence". A column that ends in no question's name is a metric."""
    for question in sorted(questions, key=len, reverse=True):
        words = "[ _-]".join(map(re.escape, re.split("[ _-]", question)))
        if named := re.fullmatch(rf"(?:(.+?)[ _.:/-]+)?{words}", column, re.IGNORECASE):
            return named[1] or "uploaded", question
    return column, EVERY_QUESTION


def _scores(rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["rater", *_OUTPUT, "dimension", "score"])


def _lengths(plan: Plan) -> pd.DataFrame:
    """Count each output's words. A picture whose text is not known has no length."""
    texts = (
        shown_outputs(plan).exclude(text="", rendering__isnull=False).values_list(*_OUTPUT.values(), "text")
    )
    rows = [(*output, len(text.split())) for *output, text in texts.iterator()]
    return pd.DataFrame(rows, columns=[*_OUTPUT, "length"])
