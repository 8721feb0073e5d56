"""The error spans that raters marked, gathered by output, and laid over its text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from django.db.models import QuerySet

from analysis.answer_tables import design_of
from analysis.models import Analysis
from analysis.scores import plain
from annotation.cohorts import Cohort
from annotation.rating.models import Answer
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.questions.spans import Spans
from generation.models import Output

SHADES = 3


class Choice(NamedTuple):
    """Whose errors to show. An empty system or category means all."""

    question: str
    system: str
    category: str


class Mark(NamedTuple):
    """An error, with everyone who marked it just so. A missing part has no offsets."""

    start: int | None
    end: int | None
    text: str
    category: str
    severity: str
    weight: float
    raters: list[str]


class Piece(NamedTuple):
    """A stretch of text that the same marks cover."""

    text: str
    raters: int  # How many marked it.
    shade: int  # 0 if nobody did, `SHADES` if all who judged it did, and else by their share.
    ending: list[int]  # The marks that end here, numbered from 1.


@dataclass(frozen=True)
class MarkedOutput:
    output: Output
    question: str
    raters: list[str]
    marks: list[Mark]  # In the text's order, and then the missing parts.

    @property
    def unmarked_by(self) -> list[str]:
        marking = {rater for mark in self.marks for rater in mark.raters}
        return [rater for rater in self.raters if rater not in marking]

    def pieces(self) -> Iterator[Piece]:
        text, everyone = self.output.text, len(self.raters)
        spans = [
            (each.start, each.end, each.raters) for each in self.marks if each.start is not None and each.end
        ]
        edges = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
        for left, right in pairwise(edges):
            count = len({rater for start, end, raters in spans if start <= left < end for rater in raters})
            shade = SHADES if count == everyone else ceil((SHADES - 1) * count / everyone)
            ending = [number for number, (_, end, _) in enumerate(spans, start=1) if end == right]
            yield Piece(text[left:right], count, shade, ending)


def span_questions(design: Design) -> dict[str, Spans]:
    return {each.name: each for each in design.asked if isinstance(each, Spans)}


def choose(cohort: Cohort, question: str = "", system: str = "", category: str = "") -> Choice:
    """Check a choice of errors against the design. The default question is its first of error spans."""
    design = design_of(cohort)
    if not (questions := span_questions(design)):
        raise Refusal(f"{cohort.study} does not ask raters to mark errors.")
    question = question or next(iter(questions))
    _require(question, list(questions), "questions of error spans")
    _require(system, design.systems, "systems")
    _require(category, questions[question].categories, f"categories of “{question}”")
    return Choice(question, system, category)


def output_ids(analysis: Analysis, choice: Choice) -> QuerySet[Any]:
    """List the outputs that were judged or, with a category, those with such an error, by item and system."""
    answers = _answers(analysis, choice)
    if choice.category:
        answers = answers.filter(option=choice.category)
    outputs = Output.objects.filter(pk__in=answers.values("slot__output"))
    if choice.system:
        outputs = outputs.filter(version__system__name=choice.system)
    return outputs.order_by("item_id", "version__system__name", "pk").values_list("pk", flat=True)


def marked_outputs(analysis: Analysis, choice: Choice, ids: Sequence[int]) -> list[MarkedOutput]:
    outputs = (
        Output.objects.select_related("item__paper", "version__system")
        .defer("item__paper__content")
        .in_bulk(ids)
    )
    answers = _answers(analysis, choice).filter(slot__output__in=ids)
    raters = analysis.raters.filter(pk__in=answers.values("submission__rater")).only("kind", "number")
    names = {rater.pk: str(rater) for rater in raters}
    judges: dict[int, dict[str, None]] = defaultdict(dict)
    marked: dict[int, dict[tuple[Any, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    fields = ("slot__output", "submission__rater", "start", "end", "option", "severity", "value")
    for pk, rater, start, end, category, severity, weight in answers.order_by(
        "submission__rater", "pk"
    ).values_list(*fields):
        judges[pk][names[rater]] = None
        if category and choice.category in ("", category):  # A row with no category says "no errors".
            marked[pk][start, end, category, severity, weight].append(names[rater])
    return [
        MarkedOutput(outputs[pk], choice.question, list(judges[pk]), _marks(outputs[pk].text, marked[pk]))
        for pk in ids
    ]


def _marks(text: str, raters: dict[tuple[Any, ...], list[str]]) -> list[Mark]:
    marks = [
        Mark(start, end, text[start:end] if end else "", category, severity, plain(weight), names)
        for (start, end, category, severity, weight), names in raters.items()
    ]
    return sorted(marks, key=lambda mark: (mark.start is None, mark.start or 0, mark.end or 0))


def _answers(analysis: Analysis, choice: Choice) -> QuerySet[Answer]:
    return Answer.objects.filter(submission__in=analysis.counted_submissions, question=choice.question)


def _require(chosen: str, known: Sequence[str], what: str) -> None:
    if chosen and chosen not in known:
        raise Refusal(f"“{chosen}” is not among the {what}: {', '.join(known)}.")
