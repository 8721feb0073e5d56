"""Which column of a table of outputs plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold

OUTPUT_NAMES = (
    *("output", "system output", "model output", "summary", "generated summary", "prediction"),
    *("generation", "generated", "generated text", "hypothesis", "candidate", "response", "decoded"),
)
PROMPT_NAMES = ("prompt", "question", "instruction", "query", "user prompt", "question text", "turns")
LONGEST_TITLE = 1_000
# For each role, the column names that mean it, the likeliest first.
SYNONYMS = {
    "item": (
        *("item", "item id", "slide", "slide id", "example id", "sample id", "instance id", "doc id"),
        *("document id", "article id", "source id", "id", "uid", "key", "idx", "index"),
        *("question id", "prompt id", "qid", "segment id", "seg id"),
    ),
    "system": (
        "system",
        "system name",
        "system id",
        "model",
        "model name",
        "model id",
        "method",
        "generator",
    ),
    "text": ("text", *OUTPUT_NAMES),
    "paper": ("paper", "paper id"),
    "title": ("title", "slide title", "headline", *PROMPT_NAMES),
    "source": (
        *("source", "source text", "source document", "article", "article text", "document", "full text"),
        *("doc", "input", "input text", "src", "context", "passage", "story", "body"),
    ),
    "reference": (
        *("reference", "reference text", "reference summary", "references", "ref", "gold", "gold summary"),
        *("target", "tgt", "ground truth", "highlights"),
    ),
}
ROLES = tuple(SYNONYMS)
EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)
NOT_OUTPUTS = {fold(name) for name in EXPECTED_COLUMNS if name not in (*OUTPUT_NAMES, *SYNONYMS["system"])}

_BOOKKEEPING = (
    "note|comment|remark|url|link|date|time|timestamp|author|annotator|rater|status|score|id|file|path"
)
_ABOUT_THE_ITEM = (
    "split|dataset|domain|topic|category|label|tag|lang|language"
    "|instruction|question|description|abstract|prompt"
)
# "reviewer notes" and "task_description" are no systems, but "no_comments" and "few_shot_instruction" are.
METADATA_NAME = re.compile(
    r"column [a-z]+|unnamed.*|(ref|reference|gold|source)[ _-]?\d+"
    rf"|(?!(.*[ _-])?(with|without|w|wo|no|plus)[ _-])(.*[ _-])?({_BOOKKEEPING})s?"
    r"|((task|item|paper|article|doc|document|story|slide|user|system|source|input|original|target|error)[ _-])?"
    rf"({_ABOUT_THE_ITEM})s?",
    re.IGNORECASE,
)
# Tried where no column has one of the names above.
LOOSE_NAMES = {
    "item": re.compile(
        r"((story|article|doc|document|example|item|text|slide)[ _-]?)?(id|no\.?|number|#)|seg", re.IGNORECASE
    ),
    "source": re.compile(
        r"(full|original|source|input|news)[ _-](article|document|story|text|passage)", re.IGNORECASE
    ),
    "reference": re.compile(
        r"(gold|human|true)[ _-](reference|standard)|(reference|gold)[ _-](slide|text|output)", re.IGNORECASE
    ),
}
SAMPLED_ROWS = 200


@dataclass(frozen=True)
class ColumnMapping:
    """The column for each role. Long form sets `system` and `text`; wide form, `system_columns`."""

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


def guess_mapping(table: Table, columns: Mapping[str, str] = {}) -> ColumnMapping:
    """Guess the likeliest mapping, for the user to confirm. It may be too incomplete to read with.

    `columns` are the user's choices, which the guess works around: a role's column, nothing for a role that has
    none, or `systems` as a list with commas.
    """
    if unknown := columns.keys() - {*ROLES, "systems"}:
        raise InputError(table.name, f"{min(unknown)!r} is not one of {', '.join(ROLES)} and systems")

    def spelled(name: str) -> str:
        return table.column(name) or name.strip()

    chosen = {role: spelled(name) if name else None for role, name in columns.items() if role in ROLES}
    systems = tuple(spelled(name) for name in columns.get("systems", "").split(",") if name.strip())
    if systems:
        chosen = {"system": None, "text": None} | chosen
    guess = _Guess(table, chosen, systems)
    if systems:
        return guess.wide(systems)
    if not set(filter(None, chosen.values())) <= set(table.rows.columns):
        # Reading with this mapping will say which column is not there.
        return ColumnMapping(**guess.roles, system_columns=())
    guess.find_system()
    return guess.long() if guess.is_long() else guess.wide(guess.written)


class _Guess:
    """The columns' roles, as they are worked out: first from the columns' names, then from what they hold."""

    def __init__(self, table: Table, chosen: Mapping[str, str | None], systems: Sequence[str]) -> None:
        self.table, self.chosen = table, chosen
        # The column that names an item may well be its title or its source too.
        taken = {*systems, *(column for role, column in chosen.items() if role not in ("item", "paper"))}
        # Raters would be shown a nested value as raw JSON, so only the user may choose one.
        self.free = [column for column in table.rows.columns if column not in taken | table.nested]
        self.roles = {role: next(iter(self.named(*names)), None) for role, names in SYNONYMS.items()}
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
            and _is_prose(table.rows[column])
        ]

    def named(self, *names: str) -> list[str]:
        return [column for name in names if (column := self.table.column(name)) in self.free and column]

    def spare(self) -> list[str]:
        return [column for column in self.free if column not in self.roles.values()]

    def fill(self, role: str, column: str | None) -> None:
        if role not in self.chosen and not self.roles[role]:
            self.roles[role] = column

    def place_prompt(self) -> None:
        """Make a prompt the source where it is too long for a title, or where there is a title already."""
        prompts = self.named(*PROMPT_NAMES)
        title = self.roles["title"]
        if title in prompts and title and not self.roles["source"] and "source" not in self.chosen:
            cells = self.table.rows[title]
            if cells.str.len().max() > LONGEST_TITLE or cells.str.strip().str.contains("\n").any():
                self.roles["title"] = None
        self.fill("source", next((column for column in prompts if column in self.spare()), None))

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
        return len(filled.drop_duplicates([*key, column])) > len(filled.drop_duplicates(key))

    def is_long(self) -> bool:
        if self.chosen.get("system") or self.chosen.get("text") or not self.written:
            return True
        # A column called "Model" that holds prose is itself a system, unless the texts have their own column.
        if self.roles["system"]:
            return bool(self.roles["text"]) or self.roles["system"] not in self.written
        # One column that has several texts for an item holds several systems, whatever names them.
        return len(self.written) == 1 and self.differs_by_system(self.written[0])

    def long(self) -> ColumnMapping:
        plain_text = next(iter(self.named("text")), None)
        if "text" not in self.chosen and (text := self.likeliest_text()):
            self.roles = {role: None if column == text else column for role, column in self.roles.items()}
            self.roles["text"] = text
        # In summarisation data, "text" beside "summary" is what was summarised.
        if plain_text in self.spare() and plain_text and not self.differs_by_system(plain_text):
            self.fill("source", plain_text)
        return ColumnMapping(**self.roles, system_columns=())

    def likeliest_text(self) -> str | None:
        """Prefer a column that differs between systems: a "summary" that they all share is no output."""
        outputs, plain_text = self.named(*OUTPUT_NAMES), self.named("text")
        named = [*plain_text, *outputs] if self.roles["source"] else [*outputs, *plain_text]
        written = [column for column in self.written if column != self.roles["system"]]
        guessed = [self.roles[role] for role in ("reference", "source") if role not in self.chosen]
        for columns in (named, written, [*filter(None, guessed), *self.named("answer")]):
            differing = [c for c in columns if c not in self.chosen.values() and self.differs_by_system(c)]
            if differing:
                return differing[0] if columns is named or len(differing) == 1 else None
        unchosen = [
            c for c in named or (written if len(written) == 1 else []) if c not in self.chosen.values()
        ]
        return next(iter(unchosen), None)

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
