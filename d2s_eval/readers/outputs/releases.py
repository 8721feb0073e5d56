"""Reading outputs as they were released: one table, or a folder of systems, prompts and settings."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.outputs.column_names import EXPECTED_COLUMNS, SYNONYMS
from d2s_eval.readers.outputs.columns import NO_CHOICES, Choices, ColumnMapping, listed
from d2s_eval.readers.outputs.describing import describe
from d2s_eval.readers.outputs.files import File, Files, unpacked
from d2s_eval.readers.outputs.items import gather
from d2s_eval.readers.outputs.joining import drop_blank_ends, join
from d2s_eval.readers.outputs.layouts import Layout, lay_out
from d2s_eval.readers.outputs.names import natural
from d2s_eval.readers.outputs.parts import PLURALS, RECORD, Part
from d2s_eval.readers.outputs.plain_text import is_plain_text, item_folders, read_folder, read_lines
from d2s_eval.readers.outputs.rows import DETAILS, check_mapping, read_rows
from d2s_eval.readers.outputs.stacking import stacked
from d2s_eval.readers.outputs.systems import name_systems, systems_of
from d2s_eval.readers.tables import Table, parse_table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.readers.tables.reading import Reading


@dataclass(frozen=True)
class Outputs:
    """What was read. If there is a `problem`, there are no items, and the mapping shows what to correct."""

    items: list[ItemOutputs]
    mapping: ColumnMapping
    reading: Reading
    files: dict[str, str]  # What became of each file.
    problem: InputError | None

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(system for item in self.items for system in item.outputs))

    @property
    def has_records_as_sources(self) -> bool:
        return RECORD in self.reading.used

    def checked(self) -> list[ItemOutputs]:
        """Return the items, or raise the problem."""
        if self.problem:
            raise self.problem
        return self.items


class Release:
    """Files that have been parsed, and can be read with any choice of columns. Parsing may raise `InputError`."""

    def __init__(
        self,
        files: Files,
        *,
        source: File | None = None,
        reference: File | None = None,
        encoding: str | None = None,
        expected: Collection[str] = (),
    ) -> None:
        self.name, self._encoding, self._expected = files.name, encoding, (*EXPECTED_COLUMNS, *expected)
        given = {
            role: unpacked(file) for role, file in (("source", source), ("reference", reference)) if file
        }
        found = [
            file
            for file in sorted(files.found.values(), key=lambda file: natural(file.name))
            if not any(_is_same(file, each) for each in given.values())
        ]
        self._left_out = dict(files.left_out)
        self._tables = self._parse(found, is_alone=len(found) == 1 and not given)
        self._given = {role: self._parse([file], is_alone=False)[0] for role, file in given.items()}
        if not self._tables:
            raise self._no_outputs(self._left_out)

    @property
    def encoding(self) -> str:
        return self._tables[0].encoding

    @property
    def is_one_table(self) -> bool:
        return len(self._tables) == 1 and not self._given

    @property
    def has_plain_outputs(self) -> bool:
        return all(part.is_plain_text for part in self._lay_out({}).parts)

    def columns(self) -> list[str]:
        """List the columns that can be chosen. Plain text has none."""
        layout = self._lay_out({})
        tables = [part.table for part in [*layout.parts, *layout.details] if not part.is_plain_text]
        return list(
            dict.fromkeys(column for table in tables for column in table.rows.columns if column != RECORD)
        )

    def mapping(self, columns: Choices = NO_CHOICES) -> ColumnMapping:
        """Return the columns that would be used."""
        return _used_columns(self._lay_out(columns))

    def read(self, columns: Choices = NO_CHOICES) -> Outputs:
        """Read the items. `columns` are as for `guess_mapping`, and hold for each file that has the column."""
        layout = self._lay_out(columns)
        parts, details, left_out = layout.parts, layout.details, layout.left_out
        try:
            self._check_choices(columns)
            items, notes = read_parts(parts, details, self.name)
            problem = None
        except InputError as error:
            items, notes, problem = [], [], error
        files = {part.name: "outputs of " + ", ".join(systems_of(part)) for part in parts}
        files |= {part.name: PLURALS[part.role] for part in details}
        files |= {name: f"left out: {reason}" for name, reason in left_out.items()}
        reading = describe([*parts, *details], left_out, items, notes)
        return Outputs(items, _used_columns(layout), reading, files, problem)

    def _parse(self, files: Sequence[File], *, is_alone: bool) -> list[Table]:
        known, encoding = {fold(name) for name in self._expected}, self._encoding
        plain = {each.name: each for each in files if is_plain_text(each, known, encoding, is_alone=is_alone)}
        folders = item_folders(plain.values())
        tables = [read_folder(folder, each, encoding) for folder, each in folders.items()]
        for file in files:
            if file.name not in plain:
                table = parse_table(file.name, file.content, expected=self._expected, encoding=encoding)
                tables.append(_with_its_name(stacked(table)))
            elif file.name.rpartition("/")[0] in folders:
                continue
            elif file.name.lower().endswith(".md"):
                self._left_out[file.name] = "Markdown, in no folder that has a file for each item"
            else:
                tables.append(read_lines(file, encoding))
        return tables

    def _lay_out(self, choices: Choices) -> Layout:
        layout = lay_out(self._tables, self._given, choices)
        layout.left_out = self._left_out | layout.left_out
        if not layout.parts:
            raise self._no_outputs(layout.left_out)
        return layout

    def _check_choices(self, choices: Choices) -> None:
        tables = [*self._tables, *self._given.values()]
        for role, names in choices.items():
            for name in listed(names if role == "systems" else [str(names)]):
                if not any(table.column(name) for table in tables):
                    present = ", ".join(map(repr, self.columns())) or "none, since it is plain text"
                    raise InputError(self.name, f"has no column {name!r}; its columns are {present}")

    def _no_outputs(self, others: Mapping[str, str]) -> InputError:
        cause = "has no outputs; give CSV, TSV, XLSX, JSON, JSON Lines or plain text, alone, in a folder or in a zip"
        listing = "; ".join(f"{name} is {reason}" for name, reason in list(others.items())[:10])
        return InputError(self.name, f"{cause} ({listing})" if listing else cause)


def read_parts(
    parts: Sequence[Part], details: Sequence[Part], around: str
) -> tuple[list[ItemOutputs], list[str]]:
    """Read the items of these parts, with notes on how, or raise `InputError`."""
    for part in [*parts, *details]:
        if part.is_lines and not any(map(str.strip, part.table.rows.iloc[:, 0])):
            raise InputError(part.name, "is empty")
        if part.role == "text":
            check_mapping(part.table, part.mapping)
        elif not (getattr(part.mapping, part.role) or (part.role == "source" and part.mapping.title)):
            cause = (
                f"has no {part.role} column; its columns are {', '.join(map(repr, part.table.rows.columns))}"
            )
            raise InputError(part.name, cause, advice=[Advice("name it", "columns", f"{part.role}=NAME")])
        part.rows = read_rows(part.table, part.mapping)
    drop_blank_ends([*parts, *details])
    notes = [*name_systems(parts, around), *join(parts, details)]
    items, hidden = gather(row for part in parts for row in part.rows)
    return items, [*notes, *hidden]


def _with_its_name(table: Table) -> Table:
    """Let a numbered JSON file of one record, which has no id or prompt, be the item of its name."""
    stem, _, suffix = table.name.rpartition("/")[2].rpartition(".")
    is_described = table.column(*SYNONYMS["item"], *SYNONYMS["title"], *SYNONYMS["source"])
    if (
        suffix != "json"
        or len(table.rows) != 1
        or is_described
        or not re.fullmatch(r"([a-z]+[_-])?\d+", stem)
    ):
        return table
    return replace(table, rows=table.rows.assign(item=stem))


def _used_columns(layout: Layout) -> ColumnMapping:
    """Return the mapping of the first table of outputs, with the roles that the other files' columns fill."""
    first = next((part.mapping for part in layout.parts if not part.is_plain_text), None)
    mapping, roles = (first, DETAILS) if first else (ColumnMapping(), ("item", "paper", *DETAILS))
    for detail in layout.details:
        for role in () if detail.is_plain_text else roles:
            column = getattr(detail.mapping, role)
            is_used = not getattr(mapping, role) or (detail.is_given and role == detail.role)
            if is_used and column not in (None, RECORD, *mapping.system_columns):
                mapping = replace(mapping, **{role: column})
    return mapping


def _is_same(file: File, given: File) -> bool:
    return file.name.rpartition("/")[2] == given.name and file.content == given.content
