"""The rows of one or several files that have the same columns, and the account of how they are read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.ratings.roles import FILLED_IN, SYNONYMS, answer_columns, short_name
from d2s_eval.readers.table_files import name_files
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.readers.tables.reading import listed_rows
from d2s_eval.wording import counted

ROWS_A_FILE = 10**9  # A row's label is its number, plus this for each file before its own.
FILE = "file"  # The column that stands for each row's file, where the files have none of that name.
_LISTED_COLUMNS = 50
_PART = re.compile(r"(.+)\[([1-9])\]")
_PART_SEPARATORS = "#|;/:_- "


@dataclass(frozen=True)
class Options:
    """What the user said about the files; see `read_ratings`."""

    columns: Mapping[str, str]
    scale: Sequence[str]
    systems: Sequence[str]
    missing: Sequence[str]


@dataclass
class Sheet:
    """The cells to read. Readers add to `uses` and `notes` as they go, and may derive columns from others."""

    tables: Sequence[Table]
    files: Sequence[str]  # The names of all the files that are read together, of any layout.
    rows: pd.DataFrame
    options: Options
    spellings: dict[str, dict[str, str]]  # Each role's names. All the sheets of one reading share them.
    roles: dict[str, str] = field(default_factory=dict)
    uses: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    origins: dict[str, list[str]] = field(default_factory=dict)  # The file's columns behind a derived one.

    @property
    def name(self) -> str:
        return name_files([table.name for table in self.tables])

    def column(self, *names: str, of_answers: bool = False) -> str | None:
        """Find the column with the first of `names`, ignoring case, spaces, _, - and a prefix such as "Input."."""
        among = answer_columns(self.rows.columns) if of_answers else list(self.rows.columns)
        columns = {fold(short_name(column)): column for column in among} | {
            fold(column): column for column in among
        }
        return next((columns[fold(name)] for name in names if fold(name) in columns), None)

    def require(self, name: str) -> str:
        """Find the column that the user named: one of the file's, `file`, or a part such as `code[1]`."""
        if column := self.column(name):
            return column
        if fold(name) == FILE:
            return self.derive(FILE, self.file_of_each_row(), [])
        if (part := _PART.fullmatch(name.strip())) and (whole := self.column(part[1])):
            return self.derive(f"{whole}[{part[2]}]", self._part(whole, int(part[2])), [whole])
        raise self.refusal(f"has no column {name!r}; its columns are {self._listed()}")

    def require_all(self, listed: str) -> list[str]:
        names = [listed] if self.column(listed) else listed.split(",")
        return [self.require(name) for name in names if name.strip()]

    def derive(self, name: str, cells: "pd.Series[str]", origins: Iterable[str]) -> str:
        self.origins[name] = [first for column in origins for first in self.origins.get(column, [column])]
        self.rows = self.rows.assign(**{name: cells})
        return name

    def file_of_each_row(self) -> "pd.Series[str]":
        stems = [str(PurePath(name).with_suffix("")) for name in self.files]
        names = stems if len(set(stems)) == len(stems) else self.files
        numbers = self.rows.index.to_series() // ROWS_A_FILE
        return numbers.map(dict(enumerate(names))).astype(str)

    def use(self, column: str, role: str) -> None:
        self.uses += [(origin, role) for origin in self.origins.get(column, [column])]
        if self.origins.get(column) == [] and column == FILE:
            self.notes.append(f"Each file's name was used as {role}.")

    def unused(self) -> list[str]:
        used = {column for column, _ in self.uses}
        return [column for column in self.rows.columns if not used & {column, *self.origins.get(column, ())}]

    def find(self, role: str) -> str | None:
        """Find a role's column. One that the user chose, for any role, is never guessed for another."""
        if role in self.options.columns:
            return self.roles.get(role)
        found = (
            column for name in SYNONYMS[role] if (column := self.column(name, of_answers=role in FILLED_IN))
        )
        taken = {*self.roles.values(), *self._chosen_answers()}
        return self.roles.get(role) or next((column for column in found if column not in taken), None)

    def take(self, role: str, *, required: bool = False) -> str | None:
        """Find a role's column, and record that it was used."""
        if column := self.find(role):
            self.roles[role] = column
            self.use(column, role)
        elif required:
            raise self.lacking(role)
        return column

    def refusal(self, cause: str, *rows: int, advice: Sequence[Advice] = ()) -> InputError:
        return InputError(self.place(*rows) if rows else self.name, cause, advice=advice)

    def lacking(self, role: str, *advice: Advice) -> InputError:
        name_it = [Advice("if there is one, say which it is", "columns", f"{role}=NAME")]
        if len(self.files) > 1 and role in ("rater", "system"):
            name_it.append(Advice(f"if each file is one {role}'s, say so", "columns", f"{role}={FILE}"))
        return self.refusal(f"has no {role} column among {self._listed()}", advice=[*name_it, *advice])

    def place(self, *rows: int) -> str:
        """Return, for example, "a.csv, rows 2 and 9; b.csv, row 4"."""
        by_file = groupby(sorted(set(rows)), lambda row: row // ROWS_A_FILE)
        return "; ".join(
            f"{self.files[number]}, {listed_rows([row % ROWS_A_FILE for row in own])}"
            for number, own in by_file
        )

    def _chosen_answers(self) -> set[str]:
        listed = [self.options.columns.get(role, "") for role in ("score", "label", "choice")]
        names = [*self.options.systems, *listed, *",".join(listed).split(",")]
        return {column for name in names if (column := self.column(name))}

    def _part(self, column: str, number: int) -> "pd.Series[str]":
        cells = self.rows[column]
        for separator in _PART_SEPARATORS:
            if cells.str.count(re.escape(separator)).min() >= max(number - 1, 1):
                self.notes.append(f"Part {number} of “{column}” was used, split at “{separator}”.")
                return cells.str.split(separator, regex=False).str[number - 1].astype(str)
        parts = counted(max(number, 2), "part")
        raise self.refusal(
            f"not every cell of {column!r} has {parts}, with one of {_PART_SEPARATORS!r} between"
        )

    def _listed(self) -> str:
        columns = list(map(repr, self.rows))
        return ", ".join(columns[:_LISTED_COLUMNS] + (["..."] if len(columns) > _LISTED_COLUMNS else []))


def first_row(found: "pd.Series[bool]") -> int:
    return int(found.index.to_numpy()[found.argmax()])


def stack_tables(tables: Sequence[Table], options: Options) -> list[Sheet]:
    """Put the tables that have the same columns under each other."""
    groups: dict[frozenset[str], dict[int, Table]] = {}
    for number, table in enumerate(tables):
        if table.rows.empty:
            raise InputError(table.name, "has a header but no rows")
        groups.setdefault(frozenset(map(fold, table.rows.columns)), {})[number] = table
    files = [table.name for table in tables]
    spellings: dict[str, dict[str, str]] = {}
    sheets: list[Sheet] = []
    for group in groups.values():
        names = {fold(column): column for column in group[min(group)].rows.columns}
        rows = pd.concat(
            table.rows.set_axis([names[fold(column)] for column in table.rows.columns], axis=1).set_axis(
                table.rows.index + number * ROWS_A_FILE
            )
            for number, table in group.items()
        )
        sheets.append(Sheet(list(group.values()), files, rows, options, spellings))
    return sheets
