"""The account that every reading of a table gives of what it used and what it left out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from d2s_eval.readers.table_files import WORKBOOK
from d2s_eval.readers.tables import Table
from d2s_eval.wording import counted

LISTED_ROWS = 10
LISTED_WORDS = 5
_BEYOND_ASCII = re.compile(r"\S{0,15}[^\x00-\x7f]\S{0,15}")


@dataclass(frozen=True)
class Reading:
    """How a table was read. `used` gives each column's role, and `sentences` put the whole reading into words."""

    encoding: str
    used: dict[str, str]
    left_out: list[str]
    sentences: list[str]


def describe_reading(table: Table, uses: Iterable[tuple[str, str]], notes: Sequence[str] = ()) -> Reading:
    """Describe a reading from its pairs of a column and a role."""
    return describe_readings([([table], uses, notes)])


def describe_readings(
    groups: Sequence[tuple[Sequence[Table], Iterable[tuple[str, str]], Sequence[str]]],
) -> Reading:
    """Describe a reading of several tables. Each group has tables with the same columns, their uses and notes."""
    all_used: dict[str, str] = {}
    all_left_out: list[str] = []
    sentences: list[str] = []
    for tables, uses, notes in groups:
        roles: dict[str, dict[str, None]] = {}
        for column, role in uses:
            roles.setdefault(column, {})[role] = None
        used = {column: " and ".join(roles[column]) for column in tables[0].rows.columns if column in roles}
        left_out = [column for column in tables[0].rows.columns if column not in used]
        for table in tables:
            sentences += [_extent(table), *_decoded_words(table)]
        sentences += [_used(used), f"Columns left out: {_quoted(left_out) or 'none'}.", *dict.fromkeys(notes)]
        all_used |= used
        all_left_out += left_out
    encodings = dict.fromkeys(table.encoding for tables, _, _ in groups for table in tables)
    return Reading(", ".join(encodings), all_used, list(dict.fromkeys(all_left_out)), sentences)


def listed_rows(rows: Sequence[int]) -> str:
    """Return "row 2", "rows 2, 32 and 59", or the first few and how many more there are."""
    names = [str(row) for row in rows[:LISTED_ROWS]]
    if len(rows) > LISTED_ROWS:
        names.append(f"{len(rows) - LISTED_ROWS:,} more")
    return f"row {names[0]}" if len(names) == 1 else f"rows {', '.join(names[:-1])} and {names[-1]}"


def _extent(table: Table) -> str:
    numbers = table.rows.index
    span = f" ({numbers[0]} to {numbers[-1]})" if len(numbers) > 1 else ""
    is_text = table.encoding and not table.name.lower().endswith(WORKBOOK)
    encoding = f" as {table.encoding}" if is_text else ""
    return f"Read {table.name}{encoding}: {counted(len(numbers), 'row')}{span}."


def _decoded_words(table: Table) -> list[str]:
    """Quote a few words that depend on a legacy encoding, since only a person can be sure of it."""
    if not table.encoding or table.encoding.startswith("utf"):
        return []
    cells = chain(table.rows.columns, table.rows.to_numpy().ravel())
    found = (word for cell in cells if not cell.isascii() for word in _BEYOND_ASCII.findall(cell))
    words = list(dict.fromkeys(islice(found, 1_000)))[:LISTED_WORDS]
    return (
        [f"If {_quoted(words)} should be spelled otherwise, the file has another encoding."] if words else []
    )


def _used(used: Mapping[str, str]) -> str:
    by_role: dict[str, list[str]] = {}
    for column, role in used.items():
        by_role.setdefault(role, []).append(column)
    parts = [f"{_quoted(columns)} as {role}" for role, columns in by_role.items()]
    return f"Columns used: {'; '.join(parts) or 'none'}."


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f"“{column}”" for column in columns)
