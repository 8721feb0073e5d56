"""Tables with more detail than the analysed ones: the time on each page, and each answer to an item's own questions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from annotation.cohorts import Cohort
from annotation.rating.models import Answer, PageView
from d2s_eval.corpus.models import QuizQuestion
from d2s_eval.design.protocol import Design
from d2s_eval.web.downloads import Cell, in_batches

Table = tuple[Sequence[str], Iterator[Sequence[Cell]]]

WHERE = {
    "paper": "slot__round__item__paper__key",
    "item": "slot__round__item__key",
    "system": "slot__output__version__system__name",
    "position": "slot__position",
    "round": "slot__round__number",
}


def has_page_times(cohort: Cohort) -> bool:
    return PageView.objects.filter(submission__rater__in=cohort.raters).exists()


def page_times(cohort: Cohort) -> Table:
    rows = _rows(cohort, PageView.objects.all(), "page", "seconds")
    return _header("page", "seconds"), ((*before, *cells, *after) for before, cells, after in rows)


def quiz_answers(cohort: Cohort) -> Table:
    asked = cohort.plan.design_as(Design).asked if cohort.plan else ()
    answers = Answer.objects.filter(question__in=[each.name for each in asked if each.asks_item_questions])

    @lru_cache(1024)
    def questions_of(item: int) -> dict[str, tuple[Cell, ...]]:
        own = QuizQuestion.objects.filter(item=item)
        return {str(each.number): (each.number, each.text, each.options[each.answer]) for each in own}

    rows = _rows(cohort, answers, "slot__round__item", "part", "option", "value")
    return _header("number", "question", "right_answer", "answer", "is_right"), (
        (*before, *questions_of(item)[part], chosen, bool(mark), *after)
        for before, (item, part, chosen, mark), after in rows
    )


def _header(*columns: str) -> Sequence[str]:
    return "rater", *WHERE, *columns, "excluded", "outcome", "data"


def _rows(
    cohort: Cohort, stored: QuerySet[Any], *fields: str
) -> Iterator[tuple[Sequence[Cell], Sequence[Any], Sequence[Cell]]]:
    """Yield the fields of the cohort's rows, each between the cells that `_header` puts around them."""
    raters = {each.pk: each for each in cohort.raters.only("kind", "number", "exclusion", "status")}
    own = stored.filter(submission__rater__in=cohort.raters)
    for pk, *cells in in_batches(own, "submission__rater", *WHERE.values(), *fields):
        if rater := raters.get(pk):  # Someone may have joined between the queries.
            after = bool(rater.exclusion), rater.status, rater.kind
            yield (str(rater), *cells[: len(WHERE)]), cells[len(WHERE) :], after
