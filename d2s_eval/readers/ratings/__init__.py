"""Reads tables of human judgements, in any layout, into the long tables that `stats` analyses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.ratings.cells import optional_names
from d2s_eval.readers.ratings.choices import holds_choices, read_choices
from d2s_eval.readers.ratings.exported import lower_is_better, system_notes, trial_kind
from d2s_eval.readers.ratings.keys import (
    choose_columns,
    drop_excluded_rows,
    note_doubts,
    refuse_judges_among_raters,
    refuse_totals,
)
from d2s_eval.readers.ratings.labels import holds_labels, read_labels
from d2s_eval.readers.ratings.picks import holds_picks, read_picks
from d2s_eval.readers.ratings.roles import EXPECTED_COLUMNS, SYNONYMS
from d2s_eval.readers.ratings.score_columns import USUAL_DIMENSION
from d2s_eval.readers.ratings.scored import read_scored
from d2s_eval.readers.ratings.scores import holds_scores
from d2s_eval.readers.ratings.selections import read_options, read_ranks
from d2s_eval.readers.ratings.sheet import ROWS_A_FILE, Options, Sheet, stack_tables
from d2s_eval.readers.ratings.spans import FIELDS, holds_spans, read_spans, with_empty_lists
from d2s_eval.readers.ratings.stages import read_stages, stated_rule
from d2s_eval.readers.ratings.unpacking import unpack
from d2s_eval.readers.table_files import name_files
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.reading import Reading, describe_readings
from d2s_eval.wording import counted

__all__ = ["EXPECTED_COLUMNS", "Judgements", "read_ratings"]

_LISTED_NAMES = 20
NO_GROUP = "(none)"
_READERS = {
    "choices": read_choices,
    "picks": read_picks,
    "rankings": read_ranks,
    "options": read_options,
    "spans": read_spans,
    "labels": read_labels,
}
# Choosing a column for one of these roles says what kind of answer a table holds.
_TELLING_ROLES = {
    "labels": {"label"},
    "ratings": {"score"},
    "choices": {"choice", "system_a", "system_b"},
    "picks": {"pick"},
    "rankings": {"rank"},
    "options": {"option", "chosen"},
    "spans": {"spans", *FIELDS},
}


@dataclass(frozen=True)
class Judgements:
    """What some files hold. `frames` has a long table for each kind of answer, indexed by row of its file.

    The kinds are ratings, choices, picks, rankings, options and spans, as `stats.analysis.analyze` takes them, or
    else labels alone.
    """

    name: str
    frames: dict[str, pd.DataFrame]
    reading: Reading
    scale: tuple[str, ...] | None  # The words of the points, if they are known.
    by: str | None  # The frames' column that results are split by.
    labels: dict[str, str]  # The display names of systems.
    trial: str | None
    lower_is_better: set[str]  # The dimensions on which a lower score or share is the better one.
    stopping_rule: str = ""  # As JSON, where the table states one.


def read_ratings(
    *tables: Table,
    columns: Mapping[str, str] = {},
    scale: Sequence[str] = (),
    systems: Sequence[str] = (),
    missing: Sequence[str] = (),
    by: str = "",
    has_rule: bool = False,
) -> Judgements:
    """Read the answers in one or several tables, or raise `InputError`.

    `columns` maps roles to the files' columns. `scale` gives the words for the scores 1, 2, ..., a numeric scale's
    points or its two ends, the codes of choices, or the weights of errors. `systems` names the columns that each hold
    one system, `missing` lists what stands for no answer, and `by` names a column to split the results by.
    `has_rule` says that the caller has a stopping rule, which needs the column “stage”.
    """
    chosen = {"rater" if role == "annotator" else role: theirs for role, theirs in columns.items()}
    sheets = stack_tables(
        [with_empty_lists(table) for table in tables], Options(chosen, scale, systems, missing)
    )
    name = name_files([table.name for table in tables])
    group = (by.capitalize() if by in SYNONYMS else by) or None  # It must not take a role's column.
    parts: dict[str, list[pd.DataFrame]] = {}
    scales: set[tuple[str, ...] | None] = set()
    lower: set[str] = set()
    rule = stated_rule(name, sheets)
    for sheet in sheets:
        unpack(sheet)
        choose_columns(sheet)
        refuse_totals(sheet)
        groups = _groups(sheet, by) if by else None
        stages = read_stages(sheet, has_rule or bool(rule))
        layout = _layout(sheet)
        if layout == "ratings":
            scored = read_scored(sheet)
            found = {"ratings": scored.ratings, "options": scored.options}
            scales |= {scored.scale} if len(scored.ratings) else set()
        else:
            found = {layout: _READERS[layout](sheet)}
        for kind, frame in found.items():
            lower |= lower_is_better(sheet, frame)
            if group and groups is not None:
                frame = frame.assign(**{group: groups.loc[frame.index].to_numpy()})
            if stages is not None:
                frame = frame.assign(stage=stages.loc[frame.index].to_numpy())
            if len(frame):
                parts.setdefault(kind, []).append(drop_excluded_rows(sheet, frame))
        _refuse_unused_choices(sheet, layout)
        note_doubts(sheet)
    refuse_judges_among_raters(sheets)
    if not parts:
        raise InputError(name, "has no answers")
    if "labels" in parts and (len(parts) > 1 or by):
        raise InputError(
            name, "labels give agreement only, so they cannot be split or joined with other answers"
        )
    if len(scales) > 1:
        raise InputError(
            name, "the files' scores are on different scales", advice=[Advice("give one", "scale")]
        )
    frames = {kind: _joined(each, sheets[0].files) for kind, each in parts.items()}
    sheets[-1].notes += _vanished(frames, sheets[0].spellings)
    labels = {system: label for sheet in sheets for system, label in system_notes(sheet)}
    trial = trial_kind(name, sheets)
    reading = describe_readings([(sheet.tables, sheet.uses, sheet.notes) for sheet in sheets])
    return Judgements(name, frames, reading, next(iter(scales), None), group, labels, trial, lower, rule)


def _layout(sheet: Sheet) -> str:
    """Tell what kind of answer a sheet holds: by the roles that the user chose, or else by its columns."""
    chosen = {role for role, column in sheet.options.columns.items() if column}
    if sheet.options.systems:
        return "ratings"
    if kind := next((kind for kind, roles in _TELLING_ROLES.items() if chosen & roles), None):
        return kind
    if holds_choices(sheet):
        return "choices"
    named = [column for column in sheet.rows.columns if USUAL_DIMENSION.search(column)]
    if sheet.find("score") or any(holds_scores(sheet.rows[column], sheet.options.scale) for column in named):
        return "ratings"
    if sheet.find("option") and sheet.find("chosen"):
        return "options"
    if holds_picks(sheet):
        return "picks"
    if sheet.find("system") and sheet.find("rank"):
        return "rankings"
    if holds_spans(sheet):
        return "spans"
    return "labels" if holds_labels(sheet) else "ratings"


def _groups(sheet: Sheet, by: str) -> "pd.Series[str]":
    column = sheet.require(by)
    sheet.use(column, "the group")
    return optional_names(sheet, sheet.rows[column], "group").replace("", NO_GROUP)


def _refuse_unused_choices(sheet: Sheet, kind: str) -> None:
    used = {column for column, _ in sheet.uses}
    for role, name in sheet.options.columns.items():
        column = sheet.roles.get(role)
        if name and column and not used.issuperset(sheet.origins.get(column, [column])):
            raise sheet.refusal(
                f"was read as {kind}, which have no {role}, so {name!r} cannot be used as one"
            )


def _joined(frames: Sequence[pd.DataFrame], files: Sequence[str]) -> pd.DataFrame:
    """Join the sheets' frames. With several files, a row's label names its file, for the statistics' errors."""
    frame = pd.concat(frames)
    blanks = {"paper": "", "round": "", "excluded": False}
    frame = frame.fillna({column: blank for column, blank in blanks.items() if column in frame})
    if len(files) == 1:
        return frame
    return frame.set_axis([f"{row % ROWS_A_FILE} ({files[row // ROWS_A_FILE]})" for row in frame.index])


def _vanished(
    frames: Mapping[str, pd.DataFrame], spellings: Mapping[str, Mapping[str, str]]
) -> Iterator[str]:
    """Name the systems, dimensions, raters and items that the files mention but that have no answer."""
    answered = [frame.dropna(subset="score") if "score" in frame else frame for frame in frames.values()]
    columns = {"system": ["system", "system_a", "system_b"], "rater": ["rater", "annotator"]}
    for role in ["rater"] if "labels" in frames else ["system", "dimension", "rater", "item"]:
        present = {""}
        for frame in answered:
            present.update(
                *(frame[column].unique() for column in columns.get(role, [role]) if column in frame)
            )
        if gone := sorted(set(spellings.get(role, {}).values()) - present):
            names = ", ".join(f"“{name}”" for name in gone[:_LISTED_NAMES])
            if len(gone) > _LISTED_NAMES:
                names += ", ..."
            yield f"Left out for having no answer at all: {counted(len(gone), role)} ({names})."
