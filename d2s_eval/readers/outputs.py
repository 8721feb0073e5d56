"""Reading a researcher's own outputs from a table, in long form or with one column a system."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.output_columns import (
    EXPECTED_COLUMNS,
    LONGEST_TITLE,
    ROLES,
    ColumnMapping,
    guess_mapping,
)
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.reading import Reading, counted, describe_reading

__all__ = [
    "EXPECTED_COLUMNS",
    "LIMITS",
    "ROLES",
    "ColumnMapping",
    "ItemOutputs",
    "describe_outputs",
    "guess_mapping",
    "read_outputs",
]

# The longest value of each role, in characters.
LIMITS = {
    "item": 200,
    "paper": 200,
    "system": 100,
    "title": LONGEST_TITLE,
    "text": 50_000,
    "reference": 50_000,
    "source": 1_000_000,
}


def read_outputs(table: Table, mapping: ColumnMapping) -> list[ItemOutputs]:
    """Read the table's items in file order, or raise `InputError`."""
    roles = {role: column for role, column in asdict(mapping).items() if role in LIMITS and column}
    if table.rows.empty:
        raise InputError(table.name, "has a header but no rows")
    _check_mapping(table, roles, mapping.system_columns)
    has_papers = mapping.paper and any(map(str.strip, table.rows[mapping.paper]))

    items = _Items()
    columns = [*roles.values(), *mapping.system_columns]
    for number, *values in table.rows[columns].itertuples(name=None):
        cells = dict(zip(roles, values, strict=False))
        try:
            paper = _name("paper", cells["paper"]) if has_papers else ""
            key = cells["item"] if mapping.item else str(number) if mapping.system_columns else _key_of(cells)
            item = items.at(paper, _name("item", key))
            for role in ("title", "source", "reference"):
                item.describe(role, cells.get(role, ""), number)
            if mapping.system_columns:
                for system, text in zip(mapping.system_columns, values[len(roles) :], strict=True):
                    item.add_output(items.system(system), text, number)
            else:
                item.add_output(items.system(cells["system"]), cells["text"], number)
        except _RowError as error:
            raise InputError(table.name, str(error), row=number) from error
    return items.finish(table.name)


def describe_outputs(table: Table, mapping: ColumnMapping, items: Sequence[ItemOutputs]) -> Reading:
    """Say which columns were used, and count empty outputs apart from those that were never written."""
    written = Counter(system for item in items for system in item.outputs)
    empty = Counter(system for item in items for system, text in item.outputs.items() if not text.strip())
    not_run = Counter({system: len(items) - count for system, count in written.items() if count < len(items)})
    notes = []
    if items and not mapping.item:
        by = "row number" if mapping.system_columns else "title and source"
        notes.append(f"No column names the items, so they are told apart by their {by}.")
    if nested := [column for column, _ in mapping.uses() if column in table.nested]:
        notes.append(f"The nested values of {', '.join(map(repr, nested))} are kept, and shown, as JSON.")
    if empty:
        instead = "give one row for each output and leave" if mapping.system_columns else "leave"
        notes.append(
            f"{counted(empty.total(), 'empty output')} ({_by_system(empty)}). An empty output is shown to raters "
            f"as empty, and scores 0. If a system was never run on an item, {instead} that row out."
        )
    if not_run:
        notes.append(
            f"The file has no row for {counted(not_run.total(), 'output')} ({_by_system(not_run)}). "
            "A system that has no output for an item sits that round out."
        )
    return describe_reading(table, mapping.uses(), notes)


def _by_system(counts: Counter[str]) -> str:
    return ", ".join(f"{system}: {count:,}" for system, count in counts.items())


def _key_of(cells: dict[str, str]) -> str:
    """Name an item for its prompt, so that a later file finds it again whatever the order of its rows."""
    words = [cells.get(role, "").split() for role in ("title", "source")]
    if not any(words):
        raise _RowError("has no title or source, and no column names the items")
    return hashlib.sha256(repr(words).encode()).hexdigest()[:12]


def _check_mapping(table: Table, roles: dict[str, str], system_columns: tuple[str, ...]) -> None:
    chosen = Counter([*roles.values(), *system_columns])
    present = "its columns are " + ", ".join(map(repr, table.rows.columns))
    for column, uses in chosen.items():
        if column not in table.rows.columns:
            raise InputError(table.name, f"has no column {column!r}; {present}")
        # A title or a paper can well identify an item, but a second use of an output's column is a slip.
        if uses > 1 and column in (roles.get("system"), roles.get("text"), *system_columns):
            raise InputError(table.name, f"the column {column!r} is chosen for two roles")
    if system_columns and roles.keys() & {"system", "text"}:
        raise InputError(table.name, "choose a system column and a text column, or one column a system")
    needed = ("system", "text") if roles.keys() & {"title", "source"} else ("item", "system", "text")
    if not system_columns and (missing := [role for role in needed if role not in roles]):
        cause = f"has no {' or '.join(missing)} column, nor one column of text a system; {present}"
        if table.nested:
            nested = ", ".join(map(repr, sorted(table.nested)))
            cause += f"; the values of {nested} are nested, so put any text in them under a key of its own"
        advice = Advice("say which is which", "columns", f"{missing[0]}=NAME or systems=FIRST,SECOND")
        raise InputError(table.name, cause, advice=[advice])


class _RowError(Exception):
    """An error in the row being read. The caller adds the file and the row's number."""


def _within_limit(role: str, text: str) -> str:
    if len(text) > LIMITS[role]:
        raise _RowError(f"the {role} has {len(text):,} characters; the limit is {LIMITS[role]:,}")
    return text


def _name(role: str, cell: str) -> str:
    if name := unicodedata.normalize("NFC", " ".join(cell.split())):
        return _within_limit(role, name)
    rows = "every row or on none" if role == "paper" else "every row"
    raise _RowError(f"the {role} is blank; give it on {rows}")


@dataclass(frozen=True, slots=True)
class _Cell:
    text: str
    row: int

    def says(self, text: str) -> bool:
        return self.text == text or self.text.split() == text.split()


@dataclass(slots=True)
class _Item:
    key: str
    paper: str
    details: dict[str, _Cell] = field(default_factory=dict)
    outputs: dict[str, _Cell] = field(default_factory=dict)

    def describe(self, role: str, cell: str, row: int) -> None:
        if cell.strip():
            text = _within_limit(role, cell.strip() if role == "title" else cell)
            first = self.details.setdefault(role, _Cell(text, row))
            if not first.says(text):
                raise _RowError(f"item {self.key!r} has another {role} on row {first.row}")

    def add_output(self, system: str, text: str, row: int) -> None:
        first = self.outputs.setdefault(system, _Cell(_within_limit("text", text), row))
        if first.text != text:
            raise _RowError(f"item {self.key!r} has another text from {system!r} on row {first.row}")

    def detail(self, role: str) -> str:
        return self.details[role].text if role in self.details else ""


class _Items:
    """The items read so far."""

    def __init__(self) -> None:
        self.items: dict[tuple[str, str], _Item] = {}
        self.spellings: dict[str, str] = {}

    def at(self, paper: str, key: str) -> _Item:
        """Find or add an item. Its number may have been saved as 1 on one row and as 1.0 on another."""
        return self.items.setdefault((paper, re.sub(r"^(\d+)\.0$", r"\1", key)), _Item(key, paper))

    def system(self, cell: str) -> str:
        """Return the first spelling of this system's name."""
        name = _name("system", cell)
        plain = unicodedata.normalize("NFKC", name).replace(" ", "").rstrip(".").casefold()
        return self.spellings.setdefault(plain, name)

    def finish(self, file: str) -> list[ItemOutputs]:
        sources: dict[str, set[str]] = defaultdict(set)
        for item in self.items.values():
            if item.paper and item.detail("source"):
                sources[item.paper].add(item.detail("source"))
        finished = []
        for item in self.items.values():
            source = item.detail("source")
            if not source and (of_paper := sources.get(item.paper)):
                if len(of_paper) > 1:
                    cause = f"item {item.key!r} has no source, and paper {item.paper!r} has several"
                    raise InputError(file, cause, row=min(cell.row for cell in item.outputs.values()))
                (source,) = of_paper
            outputs = {system: cell.text for system, cell in item.outputs.items()}
            finished.append(
                ItemOutputs(
                    item.key, item.paper, item.detail("title"), source, item.detail("reference"), outputs
                )
            )
        return finished
