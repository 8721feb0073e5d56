"""The datasheet of a study: what was rated, what raters were asked, who they were and what was decided."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from django.template.loader import render_to_string
from pydantic import BaseModel

from analysis.alterations import count_altered
from analysis.answer_tables import export_name
from analysis.looks import early_looks
from analysis.models import Analysis
from analysis.scores import plain
from annotation.models import Plan
from annotation.rating.models import Slot
from annotation.rating.monitoring import progress
from d2s_eval.design.protocol import Design
from d2s_eval.questions import RoundQuestion
from generation.models import Output

ABOUT = {"output": "each output", "item": "the item", "round": "a round's outputs together"}


def write_datasheet(
    analysis: Analysis,
    plan: Plan,
    design: Design,
    tables: Sequence[str],
    exclusions: Mapping[str, str],
    software: Mapping[str, str],
) -> str:
    context = {
        "analysis": analysis,
        "cohort": analysis.cohort,
        "result": analysis.result,
        "design": design,
        "tables": tables,
        "only_exported": [each.name for each in design.questions if not each.table.analysed_as],
        "questions": [(each, list(question_settings(each))) for each in design.questions],
        "scale": _scale(design) if design.scale else "",
        "systems": plan.versions_by_name().values(),
        "progress": progress(plan, analysis.kind),
        "exclusions": exclusions,
        "background": _background(analysis, plan),
        "altered": count_altered(plan),
        "empty": _count_empty(plan),
        "moved": analysis.raters.filter(moves__gt=0).count(),
        "events": plan.study.events.reverse(),
        "early_looks": set(early_looks(plan.study)),
        "software": software,
    }
    return render_to_string("analysis/datasheet.md", context)


def question_settings(question: RoundQuestion) -> Iterator[tuple[str, str]]:
    """List a question's settings under the labels that the Design page gives them."""
    yield "Type", question.title
    only = ", only where there was a reference" if question.needs_reference else ""
    yield "Asked about", f"{ABOUT[question.about]}{only}"
    for name, field in type(question).model_fields.items():
        if name not in RoundQuestion.model_fields and (value := getattr(question, name)) != ():
            yield field.title or name.replace("_", " ").capitalize(), _written(value)
    yield "Table", f"`{export_name(question.table)}`"


def _written(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return str(plain(value))
        case str():
            return f"“{value}”" if value else "(none)"
        case tuple():
            return "; ".join(map(_written, value))
        case BaseModel():
            return ", ".join(f"{name} {_written(each)}" for name, each in value if each != "")
    return str(value)


def _scale(design: Design) -> str:
    """Say which numbers the tables hold, and what raters saw for them."""
    values = design.scale_values
    return f"from {values[0]} to {values[-1]} ({', '.join(design.scale)})"


def _count_empty(plan: Plan) -> int:
    shown = Slot.objects.filter(round__place__plan=plan).values("output")
    return Output.objects.filter(pk__in=shown, text__regex=r"^\s*$").count()


def _background(analysis: Analysis, plan: Plan) -> list[tuple[str, list[tuple[str, int]]]]:
    """Count the raters who chose each background option. Typed answers could identify someone, so are left out."""
    raters = analysis.raters.filter(submissions__pk__lte=analysis.last_submission).distinct()
    answers = [rater.answers for rater in raters if str(rater) not in analysis.exclusions]
    return [
        (question.text, [(option, counts[option]) for option in question.options])
        for question in plan.design.background
        if question.options
        for counts in [Counter(given.get(question.text) for given in answers)]
    ]
