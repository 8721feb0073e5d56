"""Reading a table's rows with a mapping: what each says of its item, and its outputs."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from d2s_eval.readers.documents import KeyedBy, Turn
from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.messages import first_prompt, read_conversation, transcript
from d2s_eval.readers.outputs.column_names import CONTENT_NAMES, EXPECTED_COLUMNS
from d2s_eval.readers.outputs.columns import ColumnMapping, field_name, is_named_as_output
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.json_fields import NOT_TEXT, UNSTORABLE

# The longest value of each role, in characters.
LIMITS = {
    "item": 200,
    "paper": 200,
    "system": 100,
    "title": 1_000_000,
    "text": 50_000,
    "reference": 50_000,
    "source": 1_000_000,
    "metadata": 100,
}
DETAILS = ("title", "source", "reference")
MOST_METADATA = 30
SENTENCE = re.compile(r"^(\S+ +){4}| .*[.!?]$")
HEADLESS = re.compile(r"^(\S+ +){7}|\S \S+ .*[.!?]$")
UNNAMED = ""  # Stands for the system until the file's name has given one.


@dataclass(slots=True)
class Row:
    """One row of a file. Each system's output is a text, or turns."""

    file: str
    number: int
    key: str = ""
    paper: str = ""
    title: str = ""
    source: str = ""
    reference: str = ""
    reference_entries: Sequence[str] = ()  # The reference, where it is a list.
    context: Sequence[Turn] = ()  # The prompt, where it has turns.
    outputs: dict[str, str | list[Turn]] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    item_metadata: dict[str, str] = field(default_factory=dict)  # What is known to be about the item.
    keyed_by: KeyedBy = "id"

    def error(self, cause: str, *advice: Advice) -> InputError:
        return InputError(self.file, cause, row=self.number, advice=advice)

    def checked(self, role: str, text: str) -> str:
        if len(text) > LIMITS[role]:
            raise self.error(f"the {role} has {len(text):,} characters; the limit is {LIMITS[role]:,}")
        return text

    def name(self, role: str, cell: str) -> str:
        if name := unicodedata.normalize("NFC", " ".join(cell.split())):
            return self.checked(role, name)
        rows = "every row or on none" if role == "paper" else "every row"
        raise self.error(f"the {role} is blank; give it on {rows}")

    def prompt_key(self) -> str:
        """Name the item for its prompt, so that a file finds it whatever its order. It is empty without one."""
        said = [turn["text"] for turn in self.context if turn["role"] != "system"] or [self.title]
        if not (said[0] or self.source):
            turns = next((each for each in self.outputs.values() if isinstance(each, list)), [])
            said = [turn["text"] for turn in turns if turn["role"] == "user"] or [""]
        words = [text.split() for text in (said[0], self.source, *said[1:])]
        return hashlib.sha256(repr(words).encode()).hexdigest()[:12] if any(words) else ""


def read_rows(table: Table, mapping: ColumnMapping) -> list[Row]:
    """Read the rows in file order, or raise `InputError`."""
    roles = {role: column for role, column in asdict(mapping).items() if role in LIMITS and column}
    if "paper" in roles and not any(map(str.strip, table.rows[roles["paper"]])):
        del roles["paper"]
    extra = metadata_columns(table, mapping)
    systems = dict(zip(mapping.system_columns, _system_names(mapping.system_columns), strict=True))
    columns = list(dict.fromkeys([*roles.values(), *systems, *extra]))
    turn_lists = {
        each: table.lists[each] for each in columns if each in table.lists and field_name(each) == "turns"
    }

    chats = {
        each for each in table.nested.intersection(columns) if any(map(read_conversation, table.rows[each]))
    }

    def said(row: Row, column: str, cell: str, role: str) -> str | list[Turn]:
        if column in turn_lists and column not in table.nested and row.number in turn_lists[column]:
            return [Turn(role=role, text=text) for text in turn_lists[column][row.number]] or ""
        if (turns := read_conversation(cell)) and UNSTORABLE.search(transcript(turns)):
            raise row.error(NOT_TEXT)
        if not turns and column in chats and row.number in table.lists.get(column, ()):
            raise row.error(
                f"{column!r} is not a list of messages, each with a role such as user or assistant"
            )
        return turns or cell

    names: dict[tuple[str, str], str] = {}

    def named(row: Row, role: str, cell: str) -> str:
        return names.get((role, cell)) or names.setdefault((role, cell), row.name(role, cell))

    details = {role: roles[role] for role in DETAILS if role in roles}
    rows = []
    records = zip(*(table.rows[each].tolist() for each in columns), strict=True)
    for number, values in zip(table.rows.index.tolist(), records, strict=True):
        cells = dict(zip(columns, values, strict=False))  # They are equally long, and checking is slow.
        row = Row(table.name, number)
        if "paper" in roles:
            row.paper = named(row, "paper", cells[roles["paper"]])
        if "item" in roles:
            row.key = named(row, "item", cells[roles["item"]])
        given = {role: cell for role, column in details.items() if (cell := cells[column]).strip()}
        if "reference" in given and roles["reference"] not in table.nested:
            row.reference_entries = table.lists.get(roles["reference"], {}).get(number, ())
        if given:
            _describe(row, {role: said(row, roles[role], cell, "user") for role, cell in given.items()})
        if mapping.text:
            system = named(row, "system", cells[mapping.system]) if mapping.system else UNNAMED
            row.outputs[system] = said(row, mapping.text, cells[mapping.text], "assistant")
        for column, system in systems.items():
            row.outputs[named(row, "system", system)] = said(row, column, cells[column], "assistant")
        if extra:
            values_by_name = {column: cell for column in extra if (cell := cells[column].strip())}
            (row.metadata if mapping.text else row.item_metadata).update(values_by_name)
        rows.append(row)
    return rows


def metadata_columns(table: Table, mapping: ColumnMapping) -> list[str]:
    """List the columns with no role whose values are all short, and are not sentences."""
    unusable = {column for column, _ in mapping.uses()} | table.nested
    short = [
        column
        for column in table.rows.columns
        if column not in unusable
        and len(column) <= LIMITS["metadata"]
        and not re.fullmatch(r"Column [A-Z]+|Unnamed: \d+", column)
        and not is_named_as_output(column)
        and any(values := set(table.rows[column].tolist()))
        and all(len(cell) <= LIMITS["metadata"] and "\n" not in cell for cell in values)
        and 2 * sum(bool(SENTENCE.search(cell)) for cell in values) <= len(values)
    ]
    kept = set(sorted(short, key=lambda column: column.count("."))[:MOST_METADATA])
    return [column for column in short if column in kept]


def check_mapping(table: Table, mapping: ColumnMapping) -> None:
    """Refuse a mapping that gives no outputs, or that cannot be followed."""
    if table.rows.empty:
        raise InputError(table.name, "has a header but no rows")
    present = "its columns are " + ", ".join(map(repr, table.rows.columns))
    for column, uses in Counter(column for column, _ in mapping.uses()).items():
        if column not in table.rows.columns:
            raise InputError(table.name, f"has no column {column!r}; {present}")
        # A title or a paper can well identify an item, but a second use of an output's column is a slip.
        if uses > 1 and column in (mapping.system, mapping.text, *mapping.system_columns):
            raise InputError(table.name, f"the column {column!r} is chosen for two roles")
    names = [*filter(None, [mapping.text]), *mapping.system_columns]
    if not table.column(*EXPECTED_COLUMNS) and (text := next(filter(HEADLESS.search, names), None)):
        raise InputError(table.name, f"seems to have no header, since it starts with {text[:60]!r}; add one")
    if mapping.system_columns and (mapping.system or mapping.text):
        raise InputError(table.name, "choose a system column and a text column, or one column a system")
    if not mapping.system_columns and not mapping.text:
        cause = f"has no text column, nor one column of text a system; {present}"
        if table.nested:
            nested = ", ".join(map(repr, sorted(table.nested)))
            cause += f"; the values of {nested} are nested lists, so put each text under a key of its own"
        advice = Advice("say which is which", "columns", "text=NAME or systems=FIRST,SECOND")
        raise InputError(table.name, cause, advice=[advice])


def _describe(row: Row, given: dict[str, str | list[Turn]]) -> None:
    title, source, reference = (given.get(role, "") for role in DETAILS)
    if (
        isinstance(source, list) and isinstance(title, str) and title
    ):  # A history, and the question that follows it.
        title, source = [*source, Turn(role="user", text=title)], ""
    if isinstance(title, list):
        if len(title) > 1 and title[-1]["role"] == "assistant":  # A dataset's own answer follows its prompt.
            title, reference = title[:-1], reference or title[-1:]
        row.context = title
        title = first_prompt(title)
    if isinstance(source, list):
        source = source[0]["text"] if len(source) == 1 else transcript(source)
    if isinstance(reference, list):
        answers = [turn for turn in reference if turn["role"] == "assistant"] or reference
        row.reference_entries = [turn["text"] for turn in answers]
        reference = "\n".join(row.reference_entries)
    row.title, row.source, row.reference = map(row.checked, DETAILS, (title.strip(), source, reference))


def _system_names(columns: Sequence[str]) -> list[str]:
    """Name the systems of nested columns: "bart" for `outputs.bart` and for `bart.text`."""
    paths = [column.split(".") for column in columns]
    while paths and all(len(path) > 1 for path in paths):
        if (
            len({path[0] for path in paths}) == 1
            and paths[0][0].lower().endswith("s")
            and paths[0][0].isalpha()
        ):
            paths = [path[1:] for path in paths]
        elif len({path[-1] for path in paths}) == 1 and (
            paths[0][-1] in CONTENT_NAMES or is_named_as_output(paths[0][-1])
        ):
            paths = [path[:-1] for path in paths]
        else:
            break
    return [".".join(path) for path in paths]
