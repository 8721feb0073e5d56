"""The long tables of a cohort's answers, as they are exported, bundled and analysed."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from operator import itemgetter

from analysis.groups import groups_of
from annotation.cohorts import Cohort
from annotation.rating.tables import ABOUT_OUTPUT, ABOUT_ROUND, is_staged, long_table, long_tables
from d2s_eval.design.protocol import Design
from d2s_eval.design.sizing import stopping_rule
from d2s_eval.questions.base import LongTable
from d2s_eval.stats.sequential.rule import Rule
from d2s_eval.web.downloads import Cell

Table = tuple[Sequence[str], Iterator[Sequence[Cell]]]
Added = dict[str, Callable[[Sequence[Cell]], Cell]]  # More columns, each computed from a row.

FIRST = ("rater", "paper", "item", "system", "dimension")
LAST = ("position", "round", "stage", "writer", "version", "system_note", "excluded", "outcome", "data")
SHORTHAND_TABLES = ("ratings", "rankings")  # A design in shorthand has both, even if it asks for no ranking.


def answer_tables() -> dict[str, LongTable]:
    """Map the name of each table that any type of question fills to the table."""
    return {export_name(table): table for table in long_tables().values()}


def export_name(table: LongTable) -> str:
    return table.analysed_as or table.name


def design_of(cohort: Cohort) -> Design:
    return (cohort.plan or cohort.study).design_as(Design)


def rule_of(cohort: Cohort) -> Rule | None:
    return (
        stopping_rule(design_of(cohort), tuple(cohort.plan.stages))
        if cohort.plan and is_staged(cohort)
        else None
    )


def filled_tables(design: Design) -> dict[str, list[str]]:
    """Map the name of each table that a design fills to the names of its questions."""
    filled: dict[str, list[str]] = {}
    for question in design.asked:
        filled.setdefault(export_name(question.table), []).append(question.name)
    return filled


def available_tables(design: Design) -> list[str]:
    return list(dict.fromkeys([*filled_tables(design), *(() if design.questions else SHORTHAND_TABLES)]))


def group_column(by: str) -> str:
    """Name the column that holds an item's group. The name must not be that of another column."""
    taken = {*FIRST, *LAST, *ABOUT_OUTPUT, *ABOUT_ROUND, "lower_is_better", "stopping_rule"}
    taken |= {column for table in long_tables().values() for column in table.columns}
    return f"item_{by}" if by in taken else by


def answer_table(cohort: Cohort, name: str, last_submission: int | None = None, by: str = "") -> Table:
    """Return a table's header and rows. `by` names a field of the items' metadata, which is added as a column."""
    table, design = answer_tables()[name], design_of(cohort)
    header, rows = long_table(cohort, table.name, last_submission)
    added = _system_notes(cohort, header) | _directions(design, table, header)
    if rule := rule_of(cohort):  # With this, the table alone gives the study's verdicts.
        stated = json.dumps(asdict(rule), ensure_ascii=False)
        added["stopping_rule"] = lambda row: stated
    if by:
        groups, where = groups_of(cohort.plan, by), itemgetter(header.index("paper"), header.index("item"))
        added[group_column(by)] = lambda row: groups[where(row)]
    if added:
        rows = ((*row, *(cell(row) for cell in added.values())) for row in rows)

    ordered = [each for each in (*FIRST, *table.columns, *LAST) if each in header]
    if name == "rankings" and not design.questions:
        ordered.remove("dimension")  # The shorthand's one ranking has no name.
    columns, found = [*dict.fromkeys(ordered), *added], [*header, *added]
    return columns, map(itemgetter(*map(found.index, columns)), rows)


def _system_notes(cohort: Cohort, header: Sequence[str]) -> Added:
    """Where a row names two systems, say beside each what `system_note` says of one, such as "not fine-tuned"."""
    columns = [each for each in ("system_a", "system_b") if each in header]
    versions = cohort.plan.versions_by_name() if cohort.plan and columns else {}

    def note(index: int) -> Callable[[Sequence[Cell]], Cell]:
        return lambda row: versions[str(row[index])].note

    return {f"{column}_note": note(header.index(column)) for column in columns}


def _directions(design: Design, table: LongTable, header: Sequence[str]) -> Added:
    """Mark the questions on which lower is better, since whoever reads the table would assume otherwise."""
    lower = {
        each.name for each in design.asked if each.table == table and each.summary().get("lower_is_better")
    }
    dimension = header.index("dimension")
    return {"lower_is_better": lambda row: row[dimension] in lower} if lower else {}
