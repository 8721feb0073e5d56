"""Which column of a table of outputs plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.messages import read_conversation, transcript
from d2s_eval.readers.outputs.column_names import (
    ABOUT_THE_RUN,
    CONTENT_NAMES,
    LOOSE_NAMES,
    METADATA_NAME,
    NOT_OUTPUTS,
    OF_THE_ITEM,
    OF_THE_OUTPUT,
    OUTPUT_NAMES,
    PROMPT_NAMES,
    ROLES,
    SYNONYMS,
)
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold

SAMPLED_ROWS = 200


@dataclass(frozen=True)
class ColumnMapping:
    """The column for each role. Long form sets `system` and `text`; wide form, `system_columns`.

    With `text` alone, the whole table is one system's.
    """

    # Without it, the title and source tell items apart in long form, and the row number does in wide form.
    item: str | None = None
    system: str | None = None
    text: str | None = None
    paper: str | None = None
    title: str | None = None
    source: str | None = None
    reference: str | None = None
    system_columns: tuple[str, ...] = ()

    def uses(self) -> list[tuple[str, str]]:
        """Pair each chosen column with its role."""
        named = [(column, role) for role in ROLES if (column := getattr(self, role))]
        return [*named, *((column, "a system's texts") for column in self.system_columns)]


Choices = Mapping[str, str | Sequence[str]]
NO_CHOICES: Choices = {}


def guess_mapping(
    table: Table,
    columns: Choices = NO_CHOICES,
    *,
    is_one_of_many: bool = False,
    shared: Set[str] = frozenset(),
) -> ColumnMapping:
    """Guess the likeliest mapping, for the user to confirm. It may be too incomplete to read with.

    `columns` are the user's choices, which the guess works around: a role's column, nothing for a role that has
    none, or `systems` as a list with commas. A table that `is_one_of_many` is likely to be one system's, and the
    `shared` columns, which are the same in the other tables, are then not its outputs.
    """
    if unknown := columns.keys() - {*ROLES, "systems"}:
        raise InputError(table.name, f"{min(unknown)!r} is not one of {', '.join(ROLES)} and systems")

    def spelled(name: str) -> str:
        return table.column(name) or name.strip()

    chosen = {role: spelled(str(name)) if name else None for role, name in columns.items() if role in ROLES}
    systems = tuple(map(spelled, listed(columns.get("systems", ""))))
    if systems:
        chosen = {"system": None, "text": None} | chosen
    guess = _Guess(table, chosen, systems, shared)
    if systems:
        return guess.wide(systems)
    if not set(filter(None, chosen.values())) <= set(table.rows.columns):
        # Reading with this mapping will say which column is not there.
        return ColumnMapping(**guess.roles, system_columns=())
    guess.find_system()
    if guess.is_long() or guess.is_one_system(is_one_of_many) or "systems" in columns:
        return guess.long()
    return guess.wide(guess.written)


def listed(names: str | Sequence[str]) -> list[str]:
    return [name for name in (names.split(",") if isinstance(names, str) else names) if name.strip()]


def field_name(column: str) -> str:
    """Return the name that tells what a nested field holds: "turns" for `choices.turns.content`."""
    first, *rest = column.split(".")
    return next((fold(part) for part in reversed(rest) if part not in CONTENT_NAMES), fold(first))


def named_system(fields: Mapping[str, str]) -> str:
    """Find the system that a run's settings name, in the shallowest field with such a name."""
    names = [fold(name) for name in ("system name", "model name", "model id", "model", "generator", "system")]
    found = [
        (key.count("."), names.index(field_name(key)), value.strip())
        for key, value in fields.items()
        if field_name(key) in names and re.fullmatch(r"[^\n{\[]{1,100}", value.strip())
    ]
    return min(found)[2] if found else ""


def is_named_as_output(column: str) -> bool:
    *parents, _ = map(fold, column.split("."))
    if any(ABOUT_THE_RUN.fullmatch(each) or OF_THE_ITEM.fullmatch(each) for each in parents):
        return False
    name = field_name(column)
    is_content = name in ("turns", "choices", "candidates") and bool(OF_THE_OUTPUT.intersection(parents))
    return is_content or name in map(fold, OUTPUT_NAMES)


def _may_describe_the_item(column: str) -> bool:
    *parents, _ = map(fold, column.split("."))
    return not any(ABOUT_THE_RUN.fullmatch(each) or each in OF_THE_OUTPUT for each in parents)


class _Guess:
    """The columns' roles, as they are worked out: first from the columns' names, then from what they hold."""

    def __init__(
        self, table: Table, chosen: Mapping[str, str | None], systems: Sequence[str], shared: Set[str]
    ) -> None:
        self.table, self.chosen, self.shared = table, chosen, shared
        first = {column: next(filter(None, cells), "") for column, cells in table.rows.items()}
        self.chats = {
            str(column): turns for column, cell in first.items() if (turns := read_conversation(cell))
        }
        # The column that names an item may well be its title or its source too.
        taken = {*systems, *(column for role, column in chosen.items() if role not in ("item", "paper"))}
        # Raters would be shown a nested value as raw JSON, so only the user may choose one.
        unusable = taken | (table.nested - self.chats.keys())
        self.free = [column for column in table.rows.columns if column not in unusable]
        self.roles = {role: next(iter(self.candidates(role)), None) for role in ROLES}
        for role in ("system", "text"):
            if self.roles[role] in chosen.values():
                self.roles[role] = None
        self.roles |= chosen
        for role, pattern in LOOSE_NAMES.items():
            self.fill(role, next(filter(pattern.fullmatch, self.spare()), None))
        self.place_prompt()
        described = [self.roles[role] for role in ("item", "paper", "title", "source", "reference")]
        self.written = [
            column
            for column in self.free
            if fold(column) not in NOT_OUTPUTS
            and column not in described
            and not METADATA_NAME.fullmatch(column)
            and self.may_be_written(column)
            and _is_prose(table.rows[column])
        ]

    def named(self, *names: str) -> list[str]:
        return [column for name in names if (column := self.table.column(name)) in self.free and column]

    def candidates(self, role: str) -> list[str]:
        """List the columns that are named for a role: the plain ones, then the nested ones."""
        plain = self.named(*SYNONYMS[role])
        names = [fold(name) for name in SYNONYMS[role]]
        inner = sorted((column for column in self.free if "." in column), key=lambda each: each.count("."))
        if role == "text":
            # A list of options, such as `choices.text`, is part of a question.
            inner = [each for each in inner if each not in self.table.lists or field_name(each) != "choices"]
            return [*plain, *filter(is_named_as_output, inner)]
        if role == "system":
            inner = [each for each in inner if field_name(each) in names and self.names_systems(each)]
            return [column for column in [*plain, *inner] if not self.is_a_system_prompt(column)]
        if role == "source":
            plain = [column for column in plain if column not in self.chats]
        if role == "source" and self.named(*SYNONYMS["title"]):
            plain = [column for column in plain if not self.names_a_dataset(column)]
        inner = [each for each in inner if field_name(each) in names and _may_describe_the_item(each)]
        if role in ("source", "paper"):
            inner = [each for each in inner if not each.startswith(("meta.", "metadata."))]
        return [*plain, *sorted(inner, key=lambda each: names.index(field_name(each)))]

    def names_systems(self, column: str) -> bool:
        """Tell whether a nested field names the systems better than the fields around the records do."""
        names = set(self.table.rows[column])
        is_only = sum(field_name(each) == field_name(column) for each in self.free) == 1
        return "" not in names and is_only and (len(names) > 1 or not named_system(self.table.preamble))

    def is_a_system_prompt(self, column: str) -> bool:
        cells = self.table.rows[column].head(SAMPLED_ROWS)
        return field_name(column) == "system" and bool(cells.str.contains(r"(?:\S+\s+){4}\S+[.!]").any())

    def names_a_dataset(self, column: str) -> bool:
        """Tell whether a column called "source" only says where each prompt came from."""
        cells = self.table.rows[column]
        prompts = self.table.rows[self.named(*SYNONYMS["title"])[0]]
        is_short = fold(column) == "source" and not any(map(_has_words, cells))
        return is_short and 2 * cells.nunique() <= prompts.nunique()

    def may_be_written(self, column: str) -> bool:
        if column in self.chats:
            return self.chats[column][-1]["role"] != "user"
        *parents, _ = map(fold, column.split("."))
        is_an_aside = any(ABOUT_THE_RUN.fullmatch(each) or OF_THE_ITEM.fullmatch(each) for each in parents)
        return not is_an_aside and fold(column).removeprefix("filtered") not in {
            fold(each) for each in self.free if each != column
        }

    def spare(self) -> list[str]:
        return [column for column in self.free if column not in self.roles.values()]

    def fill(self, role: str, column: str | None) -> None:
        if role not in self.chosen and not self.roles[role]:
            self.roles[role] = column

    def place_prompt(self) -> None:
        """Make a prompt the source where there is a title already, and unanswered messages the prompt."""
        unanswered = (each for each, turns in self.chats.items() if turns[-1]["role"] == "user")
        self.fill("title", next((column for column in unanswered if column in self.spare()), None))
        self.fill("source", next((each for each in self.named(*PROMPT_NAMES) if each in self.spare()), None))

    def find_system(self) -> None:
        """Where items repeat, take the one column of short names that tells their rows apart."""
        rows, key = self.table.rows, self.item_key()
        if self.roles["system"] or len(self.written) > 1 or not key or not rows.duplicated(key).any():
            return
        telling = [
            column
            for column in self.spare()
            if column not in self.written
            and 2 * rows[column].nunique() <= len(rows)
            and not rows.duplicated([*key, column]).any()
        ]
        self.fill("system", telling[0] if len(telling) == 1 else None)

    def item_key(self) -> list[str]:
        roles = (
            ("paper", "item") if self.roles["item"] else ("title",) if self.roles["title"] else ("source",)
        )
        return list(dict.fromkeys(column for role in roles if (column := self.roles[role])))

    def differs_by_system(self, column: str) -> bool:
        key = self.item_key()
        if not key or column in key:
            return False
        filled = self.table.rows[self.table.rows[column] != ""]
        # The first rows often show it, which saves hashing every text.
        return any(
            len(rows.drop_duplicates([*key, column])) > len(rows.drop_duplicates(key))
            for rows in (filled.head(SAMPLED_ROWS), filled)
        )

    def is_long(self) -> bool:
        if self.chosen.get("system") or self.chosen.get("text") or not self.written:
            return True
        # A column called "Model" that holds prose is itself a system, unless the texts have their own column.
        if self.roles["system"]:
            return bool(self.roles["text"]) or self.roles["system"] not in self.written
        # One column that has several texts for an item holds several systems, whatever names them.
        return len(self.written) == 1 and self.differs_by_system(self.written[0])

    def is_one_system(self, is_one_of_many: bool) -> bool:
        """Tell whether the table is one system's, so that its columns do not name systems."""
        named = [each for each in self.written if is_named_as_output(each) or each in self.chats]
        if is_one_of_many or named_system(self.table.preamble):
            own = [each for each in self.written if each not in self.shared]
            return len(own) <= 1 or any(map(is_named_as_output, named)) or bool(self.named("text"))
        return len(self.written) == 1 and bool(named or self.named("answer") == self.written)

    def long(self) -> ColumnMapping:
        plain_text = next(iter(self.named("text")), None)
        if "text" not in self.chosen and (text := self.likeliest_text()):
            self.roles = {role: None if column == text else column for role, column in self.roles.items()}
            self.roles["text"] = text
        self.place_conversation()
        alike = [column for column in self.spare() if column in self.shared]
        answers = [*filter(is_named_as_output, alike), *(c for c in self.named("answer") if c in alike)]
        self.fill("reference", next(iter(answers), None))
        prose = [c for c in alike if c in self.spare() and c in self.written]
        if len(prose) == 1 and not self.roles["title"]:
            self.fill("source", prose[0])
        # In summarisation data, "text" beside "summary" is what was summarised.
        if plain_text in self.spare() and plain_text and not self.differs_by_system(plain_text):
            self.fill("source", plain_text)
        return ColumnMapping(**self.roles, system_columns=())

    def place_conversation(self) -> None:
        """Make a spare conversation the text if it ends with the text, and otherwise the prompt."""
        text, rows = self.roles["text"], self.table.rows
        for column, turns in self.chats.items():
            is_prompt = column == self.roles["title"] and "title" not in self.chosen
            if not is_prompt and column not in self.spare():
                continue
            is_filled = rows[column] != ""
            written = rows[text][is_filled].iloc[0].strip() if text else None
            if written in (turns[-1]["text"].strip(), transcript(turns).strip()):
                self.roles["title"] = None if is_prompt else self.roles["title"]
                if "text" not in self.chosen and is_filled.all():
                    self.roles["text"] = column
            elif not is_prompt:
                self.fill("source" if self.roles["title"] else "title", column)

    def likeliest_text(self) -> str | None:
        """Prefer a column that differs between systems: a "summary" that they all share is no output."""
        plain_text = self.named("text")
        outputs = [column for column in self.candidates("text") if column not in plain_text]
        named = [*plain_text, *outputs] if self.roles["source"] else [*outputs, *plain_text]
        written = [column for column in self.written if column != self.roles["system"]]
        guessed = [self.roles[role] for role in ("reference", "source") if role not in self.chosen]
        for columns in (named, written, [*filter(None, guessed), *self.named("answer")]):
            differing = [c for c in columns if c not in self.chosen.values() and self.differs_by_system(c)]
            if differing:
                return differing[0] if columns is named or len(differing) == 1 else None
        own = [column for column in written if column not in self.shared] or written
        unchosen = [c for c in [*named, *(own if len(own) == 1 else [])] if c not in self.chosen.values()]
        unchosen = unchosen or [c for c in self.named("answer", "translation") if c not in self.shared]
        # A "target" that differs between files whose other columns agree is what each system wrote.
        if not unchosen and self.shared and "reference" not in self.chosen:
            unchosen = [c for c in filter(None, [self.roles["reference"]]) if c not in self.shared]
        return min(unchosen, key=self.shared.__contains__, default=None)

    def wide(self, systems: Sequence[str]) -> ColumnMapping:
        self.roles |= {role: self.chosen.get(role) for role in ("system", "text")}
        self.fill("source", next(iter(self.named("text")), None))
        return ColumnMapping(**self.roles, system_columns=tuple(systems))


def _is_prose(cells: "pd.Series[str]") -> bool:
    """Tell whether a column holds written text that varies, not numbers, addresses or a few labels."""
    filled = list(islice(filter(str.strip, cells), SAMPLED_ROWS))
    prose = [cell for cell in filled if _has_words(cell)]
    return 2 * len(prose) > len(filled) and (len(filled) < 4 or 4 * len(set(filled)) > len(filled))


def _has_words(cell: str) -> bool:
    if sum(any(map(str.isalpha, word)) for word in cell.split(maxsplit=20)) > 1:
        return True
    # Chinese, Japanese and Thai are written without spaces.
    return sum(unicodedata.category(character) == "Lo" for character in cell[:100]) > 4
