"""A cohort's answers as tidy tables. Of these, only the payment sheet says who anyone is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, fields

from analysis.answer_tables import Table, answer_table, answer_tables, available_tables, design_of
from analysis.looks import record_look
from annotation.anonymity import hide_names, hide_names_in_reason, mask_typed_answers
from annotation.cohorts import Cohort, find_cohort
from annotation.models import Kind, Study
from annotation.payment import payment_sheet
from annotation.places import release_silent
from annotation.rating.cohorts import latest_trial
from annotation.rating.models import Submission
from annotation.rating.monitoring import flags, with_quality
from annotation.rating.shown import AlteredOutput, altered_outputs
from annotation.rating.tables import ABOUT_RATER, rater_batches
from annotation.rating.viewing_tables import page_times, quiz_answers
from d2s_eval.accounts.models import User
from d2s_eval.errors import Refusal
from d2s_eval.web.downloads import Cell, Export


def exported_cohort(study: Study, kind: str | None, design: int | None, *, pilot: bool) -> Cohort:
    """Choose whose answers to export. `pilot` chooses the latest trial, whether of people or of bots."""
    if pilot and kind == Kind.REAL:
        raise Refusal("Ask for real raters or for a pilot's, not for both.")
    return (
        latest_trial(study, design) if pilot and not kind else find_cohort(study, kind or Kind.REAL, design)
    )


def table_names() -> list[str]:
    return [*answer_tables(), *OTHER_TABLES]


def export_table(cohort: Cohort, table: str = "", *, split_by: str = "", by: User | None = None) -> Export:
    """Export one table of a cohort, by default that of its first question. Exporting real answers is a look."""
    available = available_tables(design_of(cohort))
    table = table or available[0]
    if table not in (*available, *OTHER_TABLES):
        names = ", ".join([*available, *OTHER_TABLES])
        raise Refusal(f"The questions of {cohort.study} fill no table “{table}”. Its tables are: {names}.")
    if split_by and table in OTHER_TABLES:
        raise Refusal(
            f"Only a table of answers can have a column of the items' metadata, and “{table}” is none."
        )
    if cohort.kind == Kind.REAL and cohort.plan:
        release_silent(cohort.plan)
    if table in OTHER_TABLES:
        export = Export(f"{cohort.slug}-{table}", *OTHER_TABLES[table](cohort))
    else:
        export = Export(f"{cohort.slug}-{table}", *answer_table(cohort, table, by=split_by))
    if cohort.kind == Kind.REAL and table in (*available, "quiz"):
        record_look(cohort.study, f"Exported the {table}", by)
    return export


def rounds(cohort: Cohort) -> Table:
    measures = ("seconds", "failed_attention", "straight_line", "speeding", "contradictory", "comment")
    mask = hide_names(cohort.study)

    def rows() -> Iterator[Sequence[Cell]]:
        for batch in rater_batches(cohort):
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


OTHER_TABLES: dict[str, Callable[[Cohort], Table]] = {
    "rounds": rounds,
    "raters": rater_table,
    "payment": payment,
    "altered": altered,
    "pages": page_times,
    "quiz": quiz_answers,
}
