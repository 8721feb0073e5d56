"""Reading derivability labels: our own tables, and the D2S authors' deriv_rouge.xlsx."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.numbers import as_number
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.readers.tables.reading import Reading, describe_reading

# Named as in deriv_rouge.xlsx, each with its highest value.
ROUGE_COLUMNS = {"r_1": 1, "r_2": 1, "r_L": 1, "f_1": 1, "f_2": 1, "f_L": 1, "3_r": 3, "3_f": 3, "allsum": 6}
MATCH_COLUMNS = ("r_line_1", "r_line_2", "r_line_L", "f_line_1", "f_line_2", "f_line_L")
SYNONYMS = {
    "paper": ("paper", "paper id"),
    "slide": ("slide", "slide id", "slide title", "title"),
    "line": ("line", "text"),
    "label": ("label", "majority", "derivable"),
    "annotator": ("annotator", "annotator id", "rater", "rater id", "worker", "worker id"),
    "sentences": ("sentences",),
    "random": ("random",),
    "excluded": ("excluded",),
}
# Give these to `read_table` or `parse_table` as `expected`.
LABEL_COLUMNS = (*(name for names in SYNONYMS.values() for name in names), *ROUGE_COLUMNS)
MOST_ROWS = 500_000
MOST_LABELS_A_LINE = 1_000
LONGEST_LINE = 10_000

_YES_OR_NO = dict.fromkeys(("1", "yes", "y", "true"), True) | dict.fromkeys(("0", "no", "n", "false"), False)
_DERIVABLE = {"derivable": True, "notderivable": False, "nonderivable": False, "underivable": False}
_UNSURE = ("unsure", "notsure", "?")


@dataclass(frozen=True)
class Label:
    annotator: str  # Empty where the table names none.
    derivable: bool | None  # None for "unsure".


@dataclass(frozen=True)
class LabelledLine:
    row: int  # The first that names the line.
    paper: str
    slide: str
    line: str
    labels: tuple[Label, ...]
    sentences: tuple[str, ...] = ()
    rouge: tuple[float, ...] = ()  # In the order of ROUGE_COLUMNS.
    random: bool = True

    @property
    def majority(self) -> bool | None:
        """The majority label, or None for a tie. "Unsure" abstains."""
        votes = Counter(label.derivable for label in self.labels)
        return None if votes[True] == votes[False] else votes[True] > votes[False]


def read_labels(table: Table) -> list[LabelledLine]:
    """Read the lines in the table's order. Rows with the same paper, slide and line are labels of one line."""
    if len(table.rows) > MOST_ROWS:
        raise InputError(table.name, f"has more than the limit of {MOST_ROWS:,} rows of labels")
    columns = _find_columns(table)
    rows = table.rows[list(columns.values())].set_axis(list(columns), axis=1)
    for role in columns.keys() & {"paper", "slide", "annotator"}:
        if rows[role].str.fullmatch(r"(\d+\.0)?").all():  # Ids that were saved as floats.
            rows[role] = rows[role].str.removesuffix(".0")
    lines: dict[tuple[str, str, str], LabelledLine] = {}
    for row, *cells in rows.itertuples(name=None):
        try:
            line = _read_row(row, dict(zip(columns, map(_clean, cells), strict=True)))
            key = (line.paper, line.slide, " ".join(unicodedata.normalize("NFKC", line.line).split()))
            lines[key] = _merge(lines[key], line) if key in lines else line
        except ValueError as error:
            raise InputError(table.name, str(error), row=row) from error
    if not any(line.labels for line in lines.values()):
        raise InputError(table.name, "has no labels")
    return list(lines.values())


def describe_labels(table: Table) -> Reading:
    """Say which columns `read_labels` uses."""
    roles = dict.fromkeys(ROUGE_COLUMNS, "features") | dict.fromkeys(MATCH_COLUMNS, "sentences")
    return describe_reading(
        table, [(column, roles.get(role, role)) for role, column in _find_columns(table).items()]
    )


def _find_columns(table: Table) -> dict[str, str]:
    names = SYNONYMS | {name: (name,) for name in (*ROUGE_COLUMNS, *MATCH_COLUMNS)}
    columns = {role: column for role, spellings in names.items() if (column := table.column(*spellings))}
    # In any table but the authors', "id" is likelier to number the rows, which would defeat grouping.
    if columns.keys() & {*ROUGE_COLUMNS, *MATCH_COLUMNS} and (paper := table.column("id")):
        columns.setdefault("paper", paper)
    needed = ["paper", "line", "label", *(ROUGE_COLUMNS if columns.keys() & ROUGE_COLUMNS else ())]
    if missing := [role for role in needed if role not in columns]:
        present = ", ".join(map(repr, table.rows.columns[:25]))
        raise InputError(table.name, f"has no column {missing[0]!r}; its columns are {present}")
    return columns


def _clean(cell: str) -> str:
    """Trim a cell, and drop the apostrophe that our CSV exports put before what looks like a formula."""
    return unicodedata.normalize("NFC", re.sub("^'(?=[-=+@])", "", cell)).strip()


def _read_row(row: int, cells: Mapping[str, str]) -> LabelledLine:
    for role in ("paper", "line"):
        if not cells[role]:
            raise ValueError(f"the {role} is empty")
    if len(cells["line"]) > LONGEST_LINE:
        raise ValueError(f"the line is longer than the limit of {LONGEST_LINE:,} characters")
    annotator = cells.get("annotator", "")
    is_excluded = _read_flag("excluded", cells, default=False)
    sentences = [*cells.get("sentences", "").split("\n"), *(cells.get(name, "") for name in MATCH_COLUMNS)]
    return LabelledLine(
        row=row,
        paper=cells["paper"],
        slide=cells.get("slide", ""),
        line=cells["line"],
        labels=(Label(annotator, _read_label(cells["label"])),) if cells["label"] and not is_excluded else (),
        sentences=tuple(dict.fromkeys(filter(None, map(str.strip, sentences)))),
        rouge=_read_rouge(cells),
        random=_read_flag("random", cells, default=True),
    )


def _yes_or_no(cell: str) -> bool | None:
    return _YES_OR_NO.get(re.sub(r"(?<=\d)[.,]0*$", "", cell).casefold())


def _read_label(cell: str) -> bool | None:
    label = _DERIVABLE.get(fold(cell), _yes_or_no(cell))
    if label is None and fold(cell) not in _UNSURE:
        raise ValueError(f"the label {cell!r} is none of derivable, not derivable, unsure, 1, 0, yes and no")
    return label


def _read_flag(name: str, cells: Mapping[str, str], *, default: bool) -> bool:
    """Read a yes or no. The default is for a missing column; an empty cell is refused."""
    if (flag := _yes_or_no(cells[name]) if name in cells else default) is None:
        raise ValueError(f"{name!r} must be yes or no, not {cells[name]!r}")
    return flag


def _read_rouge(cells: Mapping[str, str]) -> tuple[float, ...]:
    if not any(cells.get(name) for name in ROUGE_COLUMNS):
        return ()
    values = []
    for name, highest in ROUGE_COLUMNS.items():
        value = as_number(cells[name])
        if value is None or not 0 <= round(value, 6) <= highest:
            raise ValueError(f"{name!r} must be a number from 0 to {highest}, not {cells[name]!r}")
        values.append(value)
    return tuple(values)


def _merge(known: LabelledLine, new: LabelledLine) -> LabelledLine:
    """Merge two rows of one line. Its sentences and features need be on only one of them."""
    for what, first, second in (
        ("other sentences", known.sentences, new.sentences),
        ("other features", known.rouge, new.rouge),
        ("another value of 'random'", (known.random,), (new.random,)),
    ):
        if first and second and first != second:
            raise ValueError(f"this line has {what} on row {known.row}")
    labels = known.labels
    for label in new.labels:
        earlier = next((old for old in labels if old.annotator and old.annotator == label.annotator), None)
        if earlier is None:
            labels += (label,)
        elif earlier != label:
            raise ValueError(f"{label.annotator!r} has already given this line another label")
    if len(labels) > MOST_LABELS_A_LINE:
        raise ValueError(f"this line has more than the limit of {MOST_LABELS_A_LINE:,} labels")
    return replace(
        known, labels=labels, sentences=known.sentences or new.sentences, rouge=known.rouge or new.rouge
    )
