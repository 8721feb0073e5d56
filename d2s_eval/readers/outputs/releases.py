"""Reading outputs as they were released: one table, or a folder of systems, prompts and settings."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.outputs import quizzes
from d2s_eval.readers.outputs.column_names import EXPECTED_COLUMNS, SYNONYMS
from d2s_eval.readers.outputs.columns import NO_CHOICES, Choices, ColumnMapping, listed
from d2s_eval.readers.outputs.describing import describe, uses_of_pictures
from d2s_eval.readers.outputs.files import File, Files, Opener, unpacked
from d2s_eval.readers.outputs.items import gather
from d2s_eval.readers.outputs.joining import drop_blank_ends, join
from d2s_eval.readers.outputs.layouts import Layout, lay_out
from d2s_eval.readers.outputs.names import natural, roles_of
from d2s_eval.readers.outputs.parts import PLURALS, RECORD, Part
from d2s_eval.readers.outputs.picture_folders import PictureFolder, read_picture_folder, stem
from d2s_eval.readers.outputs.picture_paths import PictureFinder, path_choices
from d2s_eval.readers.outputs.picturing import Pictured, with_pictures
from d2s_eval.readers.outputs.plain_text import is_plain_text, item_folders, read_folder, read_lines
from d2s_eval.readers.outputs.rows import DETAILS, check_mapping, read_rows
from d2s_eval.readers.outputs.stacking import stacked
from d2s_eval.readers.outputs.systems import name_systems, systems_of
from d2s_eval.readers.tables import SUFFIXES, Table, parse_table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.readers.tables.reading import Reading

SEARCHED_FOR_PATHS = 10  # Tables. The others are read with the same columns.
QUIZ_NAME = re.compile(r"(.*/)?(?:(?P<surely>quiz(zes)?)|questions|qa)\.\w+", re.IGNORECASE)


@dataclass(frozen=True)
class Outputs:
    """What was read. If there is a `problem`, there are no items, and the mapping shows what to correct."""

    items: list[ItemOutputs]
    mapping: ColumnMapping
    reading: Reading
    files: dict[str, str]  # What became of each file.
    problem: InputError | None
    attachments: dict[str, Opener] = field(default_factory=dict)  # The files that the items' pictures name.
    failures: list[str] = field(default_factory=list)  # Each names a deck that cannot be used, and says why.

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
        source: File | Files | None = None,
        reference: File | None = None,
        questions: File | None = None,
        encoding: str | None = None,
        expected: Collection[str] = (),
        known_items: Collection[str] = (),
    ) -> None:
        """`source` may be several papers. `known_items` help to tell items' names from systems' in decks' paths."""
        self.name, self._encoding, self._expected = files.name, encoding, (*EXPECTED_COLUMNS, *expected)
        self._files = replace(files, found={})  # The tables' bytes are not needed once they are parsed.
        self._papers = source if isinstance(source, Files) else None
        named = {"source": None if isinstance(source, Files) else source, "reference": reference}
        given = {role: unpacked(file) for role, file in named.items() if file}
        found = [
            file
            for file in sorted(files.found.values(), key=lambda file: natural(file.name))
            if not any(_is_same(file, each) for each in [*given.values(), questions] if each)
        ]
        self._quiz = self._parse_quiz(unpacked(questions)) if questions else self._take_quiz(found)
        self._left_out = dict(files.left_out)
        self._given = {role: self._parse([file], is_alone=False)[0] for role, file in given.items()}
        self._folder: PictureFolder | None = None
        self._tables = self._find_outputs(found, known_items)
        if not self._tables:
            raise self._no_outputs(self._left_out)

    @property
    def encoding(self) -> str:
        return self._tables[0].encoding

    @property
    def is_one_table(self) -> bool:
        return len(self._tables) == 1 and not self._given and not self._folder

    @property
    def is_picture_folder(self) -> bool:
        return self._folder is not None

    @property
    def has_plain_outputs(self) -> bool:
        return all(part.is_plain_text for part in self._lay_out({}).parts)

    def columns(self) -> list[str]:
        """List the columns that can be chosen. Plain text has none, and a folder of decks has its paths' parts."""
        if self._folder:
            return [self._folder.system_column, self._folder.item_column]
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
        finder, problem = self._finder(), None
        try:
            self._check_choices(columns)
            items, notes = read_parts(parts, details, self.name)
            read = self._completed(items, finder)
        except InputError as error:
            read, notes, problem = Pictured([]), [], error
        left_out = {name: reason for name, reason in left_out.items() if name not in finder.opened}
        tabled = [] if self._folder else parts
        files = {part.name: "outputs of " + ", ".join(systems_of(part)) for part in tabled}
        files |= {part.name: PLURALS[part.role] for part in details}
        files |= {name: f"left out: {reason}" for name, reason in left_out.items()}
        files |= uses_of_pictures(read.items) | ({self._quiz.name: "questions"} if self._quiz else {})
        if self._folder:
            notes = [*self._folder.account(parts[0].mapping.system), *notes]
        reading = describe([*tabled, *details], left_out, read.items, [*notes, *read.notes])
        return Outputs(
            read.items, _used_columns(layout), reading, files, problem, finder.opened, read.failures
        )

    def _completed(self, items: list[ItemOutputs], finder: PictureFinder) -> Pictured:
        """Give the items their pictures and their questions."""
        read = with_pictures(items, finder, self._papers)
        if not read.items:
            raise InputError(self.name, " ".join(["has no output that can be used.", *read.failures[:5]]))
        if self._quiz:
            read.items, sentences = quizzes.with_quizzes(read.items, self._quiz)
            read.notes += sentences
        return read

    def _finder(self) -> PictureFinder:
        return PictureFinder(self._files, self._folder.decks if self._folder else {})

    def _find_outputs(self, found: Sequence[File], known_items: Collection[str]) -> list[Table]:
        """Parse the tables. Where the decks themselves are the outputs, their paths make the first table."""
        is_alone = len(found) == 1 and not self._given
        if not (pictures := self._files.pictures):
            return self._parse(found, is_alone=is_alone)
        known = {*known_items, *map(stem, self._papers.pictures if self._papers else ())}
        folder = read_picture_folder(
            pictures, self.name, is_wrapped=self._files.root is None, known_items=known
        )
        roles = roles_of([*(file.name for file in found), *pictures])
        details = [file for file, role in zip(found, roles, strict=False) if role != "text"]
        try:
            self._tables = self._parse(found, is_alone=is_alone)
            if len(details) < len(found) and self._tables and self._has_outputs_in_tables(folder):
                return self._tables
        except InputError:
            if not folder.is_regular:
                raise
        self._folder = folder
        self._left_out |= {
            file.name: "beside decks" for file in found if file not in details
        } | folder.left_out
        return [folder.table, *self._parse(details, is_alone=False)]

    def _has_outputs_in_tables(self, folder: PictureFolder) -> bool:
        """Tell a release of tables, with a few figures, from one of decks, with a few logs."""
        parts, finder = [part for part in self._lay_out({}).parts if part.has_outputs], self._finder()
        if any(
            finder.are_paths(part.table.rows[each], part.name) for part in parts for each in _outputs_of(part)
        ):
            return True
        rows = max((len(part.table.rows) for part in parts), default=0)
        return (
            rows > 0 if not folder.is_regular else rows > folder.item_count and not folder.has_presentations
        )

    def _take_quiz(self, found: list[File]) -> Table | None:
        """Take the table of questions from among the files. Beside texts, "questions" are their prompts."""
        for file in found:
            name = QUIZ_NAME.fullmatch(file.name)
            if name and file.name.lower().endswith(SUFFIXES) and self._files.pictures:
                table = self._parse_quiz(file)
                if name["surely"] or (quizzes.is_quiz(table) and table.column("item", "paper")):
                    found.remove(file)
                    return table
        return None

    def _parse_quiz(self, file: File) -> Table:
        return parse_table(file.name, file.content, expected=quizzes.EXPECTED, encoding=self._encoding)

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
        if self._folder:
            choices = self._folder.choices(choices)
        else:
            finder = self._finder()
            guessed = (path_choices(table, choices, finder) for table in self._tables[:SEARCHED_FOR_PATHS])
            choices = {**next(filter(None, guessed), {}), **choices}
        layout = lay_out(self._tables, self._given, choices, is_first_outputs=self._folder is not None)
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
        cause = (
            "has no outputs; give CSV, TSV, XLSX, JSON, JSON Lines, plain text, decks or images, "
            "alone, in a folder or in a zip"
        )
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


def _outputs_of(part: Part) -> Sequence[str]:
    return [part.mapping.text] if part.mapping.text else part.mapping.system_columns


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
