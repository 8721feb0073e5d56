"""A cohort's answers as long tables, which are exported and analysed. They say who nobody is."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple, cast

from django.db.models import QuerySet

from annotation.anonymity import Mask, hide_names
from annotation.cohorts import Cohort
from annotation.models import Kind
from annotation.rating.models import Answer, Rank, Rating, Slot, Submission
from d2s_eval.design.protocol import Design
from d2s_eval.questions import RoundQuestion, question_types
from d2s_eval.questions.base import Cell, LongTable, Row, Shown
from generation.models import SystemVersion

RATERS_A_QUERY = 25  # On SQLite, one long read would hold up every rater.
ABOUT_OUTPUT = ("position", "writer", "version", "system_note")
ABOUT_RATER = ("excluded", "outcome", "data")
ABOUT_ROUND = ("round", *ABOUT_RATER)

Stored = dict[int, dict[tuple[str, int | None], list[Row]]]  # By submission, and then by question and slot.


class Slotted(NamedTuple):
    position: int
    system: str
    about: tuple[Cell, ...]


class Submitted(NamedTuple):
    before: tuple[Cell, ...]
    after: tuple[Cell, ...]
    slots: dict[int, Slotted]  # By their ids, in the order shown.


def long_tables() -> dict[str, LongTable]:
    return {each.table.name: each.table for each in question_types().values()}


def is_staged(cohort: Cohort) -> bool:
    """Tell whether the stopping rule watches these raters. Trial raters only borrow the first stage's places."""
    return cohort.kind == Kind.REAL and cohort.plan is not None and bool(cohort.plan.stages)


def rater_batches(cohort: Cohort) -> Iterator[dict[int, tuple[Cell, ...]]]:
    """Yield a few raters at a time, by id: each one's name, and then their cells under `ABOUT_RATER`."""
    everyone = list(
        cohort.raters.only("study", "plan", "kind", "number", "exclusion", "status").order_by("pk")
    )
    for first in range(0, len(everyone), RATERS_A_QUERY):
        batch = everyone[first : first + RATERS_A_QUERY]
        yield {rater.pk: (str(rater), bool(rater.exclusion), rater.status, rater.kind) for rater in batch}


def long_table(
    cohort: Cohort, name: str, last_submission: int | None = None
) -> tuple[Sequence[str], Iterator[Sequence[Cell]]]:
    """Return a table's header and rows, for all of the design's questions that belong in it."""
    table = long_tables()[name]
    about_output = ABOUT_OUTPUT if "system" in table.columns else ()
    header = ("rater", "paper", "item", "dimension", *table.columns, *about_output, *ABOUT_ROUND)
    if is_staged(cohort):
        header += ("stage",)
    questions = cohort.plan.design_as(Design).asked if cohort.plan else ()
    asked = {question.name: question for question in questions if question.table == table}
    rows = _scale_rows if all(each.store == "ratings" for each in asked.values()) else _rows
    return header, rows(cohort, asked, last_submission) if asked else iter(())


def _scale_rows(
    cohort: Cohort, asked: dict[str, RoundQuestion], last_submission: int | None
) -> Iterator[Sequence[Cell]]:
    """Give what `_rows` would, several times faster. A study can hold a million ratings, of a few values."""

    @cache
    def score(name: str, point: int) -> Cell:
        ((_, value),) = asked[name].export([Row(value=point)], [Shown(1)])
        return cast(Cell, value)

    for submissions, submitted in _batches(cohort, last_submission):
        around = {
            (pk, slot): (round_.before, each.system, each.about + round_.after)
            for pk, round_ in submitted.items()
            for slot, each in round_.slots.items()
        }
        ratings = Rating.objects.filter(submission__in=submissions, dimension__in=asked)
        found = ratings.order_by("submission__rater", "pk").values_list(
            "submission", "slot", "dimension", "score"
        )
        for pk, slot, name, point in found:
            if ends := around.get((pk, slot)):  # A round may have been stored between the queries.
                yield ends[0] + (name, ends[1], score(name, point)) + ends[2]


def _rows(
    cohort: Cohort, asked: dict[str, RoundQuestion], last_submission: int | None
) -> Iterator[Sequence[Cell]]:
    mask = hide_names(cohort.study)
    for submissions, submitted in _batches(cohort, last_submission):
        stored = _stored(submissions, asked.values(), mask)
        for pk, round_ in submitted.items():  # A round that was stored between the queries is left out whole.
            for (name, slot), rows in stored[pk].items():
                yield from _exported(asked[name], round_, slot, rows)


def _exported(
    question: RoundQuestion, round_: Submitted, slot: int | None, rows: list[Row]
) -> Iterator[Sequence[Cell]]:
    slots = round_.slots
    about = [slots[slot]] if slot else list(slots.values()) if question.about == "round" else []
    by_position = {each.position: each for each in about}
    placed = [row._replace(picked=slots[row.picked].position) if row.picked else row for row in rows]
    columns = question.table.columns
    for cells in question.export(placed, [Shown(position) for position in by_position]):
        details: tuple[Cell, ...] = ()
        if "system" in columns:
            output = cells[columns.index("system")]
            details = (
                by_position[output.position].about if isinstance(output, Shown) else (None, "", None, "")
            )
        named = (by_position[cell.position].system if isinstance(cell, Shown) else cell for cell in cells)
        yield *round_.before, question.name, *named, *details, *round_.after


def _batches(
    cohort: Cohort, last_submission: int | None
) -> Iterator[tuple[QuerySet[Submission], dict[int, Submitted]]]:
    """Yield the submissions of a few raters at a time, with who did each and what it showed."""
    used = SystemVersion.objects.filter(pk__in=cohort.raters.values("plan__versions")).select_related(
        "system"
    )
    versions = {version.pk: (version.system.name, version.number, version.note) for version in used}
    where = ["round__item__paper__key", "round__item__key", "round__number"]
    if is_staged(cohort):
        where.append("round__place__batch__stage")
    for raters in rater_batches(cohort):
        submissions = Submission.objects.filter(rater__in=raters)
        if last_submission:
            submissions = submissions.filter(pk__lte=last_submission)
        submitted: dict[int, Submitted] = {}
        slots: dict[int, dict[int, Slotted]] = {}  # By round, which several raters may have done.
        rounds = submissions.order_by("rater", "pk").values_list("pk", "rater", "round", *where)
        for pk, rater, round_id, paper, item, number, *stage in rounds:
            name, *about = raters[rater]
            own = slots.setdefault(round_id, {})
            submitted[pk] = Submitted((name, paper or "", item), (number, *about, *stage), own)
        shown = Slot.objects.filter(round__in=list(slots)).order_by("round", "position")
        for pk, round_id, position, version_id, writer in shown.values_list(
            "pk", "round", "position", "output__version", "output__writer"
        ):
            system, version, note = versions[version_id]
            slots[round_id][pk] = Slotted(position, system, (position, writer, version, note))
        yield submissions, submitted


def _stored(submissions: QuerySet[Submission], questions: Collection[RoundQuestion], mask: Mask) -> Stored:
    """Read back the rows that `store_answers` wrote. Here, `picked` is a slot's id."""
    stored: Stored = defaultdict(lambda: defaultdict(list))
    names = defaultdict(list)
    for question in questions:
        names[question.store].append(question.name)

    ratings = Rating.objects.filter(submission__in=submissions, dimension__in=names["ratings"]).order_by("pk")
    for pk, name, slot, score in ratings.values_list("submission", "dimension", "slot", "score"):
        stored[pk][name, slot].append(Row(value=score))
    ranks = Rank.objects.filter(submission__in=submissions, dimension__in=names["ranks"]).order_by("pk")
    for pk, name, slot, rank in ranks.values_list("submission", "dimension", "slot", "rank"):
        stored[pk][name, None].append(Row(picked=slot, value=rank))
    others = Answer.objects.filter(submission__in=submissions, question__in=names["answers"]).order_by("pk")
    for pk, name, slot, *cells in others.values_list("submission", "question", "slot", *Row._fields):
        row = Row(*cells)
        stored[pk][name, slot].append(row._replace(text=mask(row.text)) if row.text else row)
    for name in names["comment"]:
        for pk, comment in submissions.exclude(comment="").values_list("pk", "comment"):
            stored[pk][name, None].append(Row(text=mask(comment)))
    return stored
