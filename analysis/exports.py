"""A cohort's answers as tidy tables. Of these, only the payment sheet says who anyone is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, fields
from enum import StrEnum
from typing import Any

from django.db.models import QuerySet

from analysis.looks import record_look
from analysis.scores import with_values
from annotation.anonymity import hide_names, hide_names_in_reason, mask_typed_answers
from annotation.cohorts import Cohort, find_cohort
from annotation.models import Kind, Rater, Study
from annotation.payment import payment_sheet
from annotation.places import release_silent
from annotation.rating.cohorts import latest_trial
from annotation.rating.models import Rank, Rating, Submission
from annotation.rating.monitoring import flags, with_quality
from annotation.rating.shown import AlteredOutput, altered_outputs
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.web.downloads import Cell, Export
from generation.models import SystemVersion

RATERS_A_QUERY = 25  # On SQLite, one long read would hold up every rater.
ABOUT_RATER = ("excluded", "outcome", "data")
ABOUT_OUTPUT = ("round", "writer", "version", "system_note")


class TableName(StrEnum):
    RATINGS = "ratings"
    RANKINGS = "rankings"
    ROUNDS = "rounds"
    RATERS = "raters"
    PAYMENT = "payment"
    ALTERED = "altered"


def exported_cohort(study: Study, kind: str | None, design: int | None, *, pilot: bool) -> Cohort:
    """Choose whose answers to export. `pilot` chooses the latest trial, whether of people or of bots."""
    if pilot and kind == Kind.REAL:
        raise Refusal("Ask for real raters or for a pilot's, not for both.")
    return (
        latest_trial(study, design) if pilot and not kind else find_cohort(study, kind or Kind.REAL, design)
    )


def export_table(cohort: Cohort, table: TableName, *, by: User | None = None) -> Export:
    """Export one table of a cohort. An export of real ratings or rankings is logged as a look."""
    if cohort.kind == Kind.REAL and cohort.plan:
        release_silent(cohort.plan)
        if table in (TableName.RATINGS, TableName.RANKINGS):
            record_look(cohort.study, f"Exported the {table}", by)
    return Export(f"{cohort.slug}-{table}", *TABLES[table](cohort))


Table = tuple[Sequence[str], Iterator[Sequence[Cell]]]


def ratings(cohort: Cohort, last_submission: int | None = None) -> Table:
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
    if cohort.plan is None:
        return header, iter(())
    scored = with_values(Rating.objects.all(), cohort.plan.design_as(Design))
    return header, _answers(scored, cohort.raters, last_submission, "dimension", "value")


def rankings(cohort: Cohort, last_submission: int | None = None) -> Table:
    header = ("rater", "paper", "item", "system", "rank", "position", *ABOUT_OUTPUT, *ABOUT_RATER)
    return header, _answers(Rank.objects.all(), cohort.raters, last_submission, "rank")


def rounds(cohort: Cohort) -> Table:
    measures = ("seconds", "failed_attention", "straight_line", "speeding", "contradictory", "comment")
    mask = hide_names(cohort.study)

    def rows() -> Iterator[Sequence[Cell]]:
        for batch in _batches(cohort.raters):
            found = Submission.objects.filter(rater__in=batch).order_by("rater", "pk")
            where = ("round__item__paper__key", "round__item__key", "round__number")
            for rater, *values, comment in found.values_list("rater", *where, *measures):
                name, *about = batch[rater]
                yield name, *values, mask(comment), *about

    return ("rater", "paper", "item", "round", *measures, *ABOUT_RATER), rows()


def rater_table(cohort: Cohort) -> Table:
    everyone, mask = list(with_quality(cohort.raters)), hide_names(cohort.study)
    questions = list(dict.fromkeys(question for rater in everyone for question in rater.answers))
    header = ("rater", "outcome", "rounds", "minutes", "flags", "excluded", "exclusion_reason", "data")

    def rows() -> Iterator[Sequence[Cell]]:
        for rater in everyone:
            assert cohort.plan is not None
            answers = mask_typed_answers(rater.answers, cohort.plan.design, mask)
            yield (
                *(str(rater), rater.status, rater.rounds_done, rater.minutes, "; ".join(flags(rater))),
                *(bool(rater.exclusion), hide_names_in_reason(rater.exclusion, mask), rater.kind),
                *(answers.get(question, "") for question in questions),
            )

    # The prefix keeps a question such as "rounds" from taking another column's name.
    return (*header, *(f"Q: {question}" for question in questions)), rows()


def payment(cohort: Cohort) -> Table:
    return payment_sheet(with_quality(cohort.raters), "rounds", lambda rater: rater.rounds_done, flags)


def altered(cohort: Cohort) -> Table:
    outputs = altered_outputs(cohort.plan) if cohort.plan else ()
    return [field.name for field in fields(AlteredOutput)], map(astuple, outputs)


TABLES: dict[TableName, Callable[[Cohort], Table]] = {
    TableName.RATINGS: ratings,
    TableName.RANKINGS: rankings,
    TableName.ROUNDS: rounds,
    TableName.RATERS: rater_table,
    TableName.PAYMENT: payment,
    TableName.ALTERED: altered,
}


def _batches(raters: QuerySet[Rater]) -> Iterator[dict[int, Sequence[Cell]]]:
    everyone = list(raters.only("study", "plan", "kind", "number", "exclusion", "status").order_by("pk"))
    for start in range(0, len(everyone), RATERS_A_QUERY):
        batch = everyone[start : start + RATERS_A_QUERY]
        yield {rater.pk: (str(rater), bool(rater.exclusion), rater.status, rater.kind) for rater in batch}


def _answers(
    answers: QuerySet[Any], raters: QuerySet[Rater], last_submission: int | None, *values: str
) -> Iterator[Sequence[Cell]]:
    """Yield a row for each answer. An output's details are fetched once a round, not once for each score."""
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
