"""A study's answers as tidy tables. Only the payment sheet says who anyone is."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Any

from django.db.models import QuerySet

from annotation.models import Kind, Rank, Rater, Rating, Study, Submission
from annotation.monitoring import flags, is_collecting, plan_with_answers, with_quality
from annotation.payment import payment_sheet
from annotation.places import release_silent
from d2s_eval.accounts.models import User
from d2s_eval.tables import Cell, Export
from generation.models import SystemVersion

RATERS_A_QUERY = 25  # Short reads: on SQLite, a long one would hold up every rater.
ABOUT_RATER = ("excluded", "outcome", "data")
ABOUT_OUTPUT = ("round", "writer", "version", "system_note")


class TableName(StrEnum):
    RATINGS = "ratings"
    RANKINGS = "rankings"
    ROUNDS = "rounds"
    RATERS = "raters"
    PAYMENT = "payment"


def export_table(study: Study, table: TableName, *, pilot: bool = False, by: User | None = None) -> Export:
    """A download of real answers by system, while more are expected, is logged like any other look."""
    if not pilot and table in (TableName.RATINGS, TableName.RANKINGS) and is_collecting(study):
        study.log("look", f"Exported the {table} while answers were still coming in.", by)
    if plan := plan_with_answers(study, Kind.REAL):
        release_silent(plan)
    raters = study.raters.filter(kind__in=[Kind.PILOT, Kind.SIMULATED] if pilot else [Kind.REAL])
    header, rows = TABLES[table](raters)
    return Export(f"{study}-{'pilot-' * pilot}{table}", header, rows)


Table = tuple[Sequence[str], Iterator[Sequence[Cell]]]


def ratings(raters: QuerySet[Rater], last_submission: int | None = None) -> Table:
    header = (
        "rater",
        "paper",
        "item",
        "system",
        "dimension",
        "score",
        "position",
        *ABOUT_OUTPUT,
        *ABOUT_RATER,
    )
    return header, _answers(Rating.objects.all(), raters, last_submission, "dimension", "score")


def rankings(raters: QuerySet[Rater], last_submission: int | None = None) -> Table:
    header = ("rater", "paper", "item", "system", "rank", "position", *ABOUT_OUTPUT, *ABOUT_RATER)
    return header, _answers(Rank.objects.all(), raters, last_submission, "rank")


def rounds(raters: QuerySet[Rater]) -> Table:
    measures = ("seconds", "failed_attention", "straight_line", "speeding", "contradictory", "comment")

    def rows() -> Iterator[Sequence[Cell]]:
        for batch in _batches(raters):
            found = Submission.objects.filter(rater__in=batch).order_by("rater", "pk")
            where = ("round__item__paper__key", "round__item__key", "round__number")
            for rater, *values in found.values_list("rater", *where, *measures):
                name, *about = batch[rater]
                yield name, *values, *about

    return ("rater", "paper", "item", "round", *measures, *ABOUT_RATER), rows()


def rater_table(raters: QuerySet[Rater]) -> Table:
    everyone = list(with_quality(raters))
    questions = list(dict.fromkeys(question for rater in everyone for question in rater.answers))
    header = ("rater", "outcome", "rounds", "minutes", "flags", "excluded", "exclusion_reason", "data")
    rows = (
        (
            *(str(rater), rater.status, rater.rounds_done, rater.minutes, "; ".join(flags(rater))),
            *(bool(rater.exclusion), rater.exclusion, rater.kind),
            *(rater.answers.get(question, "") for question in questions),
        )
        for rater in everyone
    )
    # The prefix keeps a question such as "rounds" from taking another column's name.
    return (*header, *(f"Q: {question}" for question in questions)), rows


def payment(raters: QuerySet[Rater]) -> Table:
    return payment_sheet(with_quality(raters), "rounds", lambda rater: rater.rounds_done, flags)


TABLES: dict[TableName, Callable[[QuerySet[Rater]], Table]] = {
    TableName.RATINGS: ratings,
    TableName.RANKINGS: rankings,
    TableName.ROUNDS: rounds,
    TableName.RATERS: rater_table,
    TableName.PAYMENT: payment,
}


def _batches(raters: QuerySet[Rater]) -> Iterator[dict[int, Sequence[Cell]]]:
    everyone = list(raters.only("study", "plan", "kind", "number", "exclusion", "status").order_by("pk"))
    for start in range(0, len(everyone), RATERS_A_QUERY):
        batch = everyone[start : start + RATERS_A_QUERY]
        yield {rater.pk: (str(rater), bool(rater.exclusion), rater.status, rater.kind) for rater in batch}


def _answers(
    answers: QuerySet[Any], raters: QuerySet[Rater], last_submission: int | None, *values: str
) -> Iterator[Sequence[Cell]]:
    """What is known of an output is fetched once for its round, and not once for each of its scores."""
    used = SystemVersion.objects.filter(pk__in=raters.values("plan__versions")).select_related("system")
    versions = {version.pk: (version.system.name, version.number, version.note) for version in used}
    submissions = (
        Submission.objects.filter(pk__lte=last_submission) if last_submission else Submission.objects.all()
    )
    where = ("round__item__paper__key", "round__item__key", "round__number")
    slot = (
        "round__slots",
        "round__slots__position",
        "round__slots__output__version",
        "round__slots__output__writer",
    )
    for batch in _batches(raters):
        around: dict[tuple[int, int], tuple[tuple[Cell, ...], tuple[Cell, ...]]] = {}
        shown = submissions.filter(rater__in=batch).values_list("pk", "rater", *where, *slot)
        for pk, rater, paper, item, number, slot_id, position, version_id, writer in shown:
            system, version, note = versions[version_id]
            name, excluded, outcome, kind = batch[rater]
            after = (position, number, writer, version, note, excluded, outcome, kind)
            around[pk, slot_id] = (name, paper or "", item, system), after
        found = answers.filter(submission__rater__in=batch).order_by("submission__rater", "pk")
        for row in found.values_list("submission", "slot", *values):
            if ends := around.get(row[:2]):  # A round may have been stored between the two queries.
                yield ends[0] + row[2:] + ends[1]
