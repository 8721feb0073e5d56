"""Reads tables of judges' answers or metrics' scores, and spells their names as the raters' tables do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.numbers import as_number, doubtful_mark, plain
from d2s_eval.readers.ratings import Judgements, read_ratings
from d2s_eval.readers.ratings.cells import is_missing
from d2s_eval.readers.ratings.roles import EXPECTED_COLUMNS as RATERS_COLUMNS
from d2s_eval.readers.ratings.roles import FILLED_IN, SYNONYMS
from d2s_eval.readers.ratings.score_columns import NOT_A_SCORE
from d2s_eval.readers.ratings.scores import numeric_scale
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.stats.judges.schema import EVERY_QUESTION

_JUDGE = ("judge", "judge id", "judge model", "judge name", "metric", "metric name", *SYNONYMS["rater"])
_LENGTH = ("length", "words", "n words", "word count", "tokens", "n tokens", "characters")
_SIDES = {"system": "", "system_a": " a", "system_b": " b"}
_UNNAMED = (
    "score",
    "preference",
    "ranking",
)  # What the reader calls the one question of a table that names none.
_ANY_SCORE = ("-1000000000", "1000000000")  # Each judge may have a scale of its own.
EXPECTED_COLUMNS = (*RATERS_COLUMNS, *_JUDGE)


@dataclass
class Judged:
    """Long tables by kind, as `Judgements.frames`, whose `rater` is the judge."""

    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    lengths: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Judged", name: str, earlier: str = "an earlier table") -> None:
        """Take in the answers of the table `name`. An answer that is here already would count twice."""
        if self.frames and (both := self._answered() & other._answered()):
            judge, _, item, *_ = min(both)
            raise InputError(
                name, f"the judge {judge!r} has already answered about the item {item!r} in {earlier}"
            )
        for kind, frame in other.frames.items():
            self.frames[kind] = pd.concat([self.frames[kind], frame]) if kind in self.frames else frame
        self.lengths = pd.concat([self.lengths, other.lengths])
        self.notes += other.notes

    def _answered(self) -> set[tuple[str, ...]]:
        keys = ["rater", "paper", "item", "dimension", *_SIDES]
        tables = (frame.reindex(columns=keys, fill_value="") for frame in self.frames.values())
        return {row for table in tables for row in table.itertuples(index=False, name=None)}


@dataclass(frozen=True)
class Rated:
    """The names that the raters' side uses."""

    items: Collection[tuple[str, str]]  # Each with its paper, which may be blank.
    systems: Collection[str]
    questions: Collection[str]

    @classmethod
    def in_frames(cls, frames: Collection[pd.DataFrame]) -> "Rated":
        def names(*columns: str) -> set[str]:
            return {
                name for frame in frames for each in columns if each in frame for name in frame[each].unique()
            }

        keys = (frame.reindex(columns=["paper", "item"], fill_value="").drop_duplicates() for frame in frames)
        items = {row for each in keys for row in each.itertuples(index=False, name=None)}
        return cls(items, names(*_SIDES), names("dimension"))


def read_judges(
    table: Table,
    rated: Rated,
    *,
    columns: Mapping[str, str] = {},
    scale: Sequence[str] = (),
    missing: Sequence[str] = (),
) -> Judged:
    """Read one table in any layout that raters' answers may have, or raise `InputError`.

    The options are those of the raters' tables. A choice of columns applies where this table has those columns.
    """
    chosen = {
        role: names
        for role, names in columns.items()
        if role not in ("rater", "judge") and _has(table, names)
    }
    lengths = {
        side: name for side, end in _SIDES.items() if (name := _find(table, *(n + end for n in _LENGTH)))
    }
    rows = table.rows.drop(columns=list(lengths.values()))
    if asked := _find(table, *SYNONYMS["dimension"]):
        rows[asked] = rows[asked].mask(rows[asked].str.strip().eq(""), EVERY_QUESTION)
    notes = [f"“{name}” was read as the length of an output." for name in lengths.values()]
    if not (judge := columns.get("judge") or _find(table, *_JUDGE)):
        rows["judge"] = PurePath(table.name).stem
        if not _find(table, *(name for role in FILLED_IN for name in SYNONYMS[role])):
            chosen.setdefault("score", ",".join(_numeric_columns(rows, chosen.values())))
    has_choices = _find(table, *SYNONYMS["system_a"]) or "system_a" in chosen
    keeps_scale = has_choices or (scale and not numeric_scale(scale))
    found = read_ratings(
        replace(table, rows=rows),
        columns={"rater": judge or "judge"} | chosen,
        scale=scale if keeps_scale else _ANY_SCORE if _holds_numbers(rows) else (),
        missing=missing,
    )
    if "labels" in found.frames:
        raise InputError(
            table.name, "holds labels; a judge's table needs a score or a choice for each output"
        )
    frames = {kind: _named(frame, found, rated, bool(judge)) for kind, frame in found.frames.items()}
    if not judge:
        names = sorted({name for frame in frames.values() for name in frame["rater"].unique()})
        notes.append(f"No column names a judge, so the answers go by the names {', '.join(names)}.")
    said = (
        ("” as rater", "” as judge") if judge else ("; “judge” as rater", "")
    )  # The file has no such column.
    sentences = [each.replace(*said) for each in found.reading.sentences]
    return Judged(frames, _lengths(table, frames.values(), lengths), [*sentences, *notes])


def _find(table: Table, *names: str) -> str | None:
    columns = {fold(column): column for column in table.rows.columns}
    return next((columns[fold(name)] for name in names if fold(name) in columns), None)


def _has(table: Table, names: str) -> bool:
    """Tell whether a table has the columns of a choice such as "code[1],turn". A blank choice always applies."""
    return not names or all(_find(table, name.partition("[")[0]) for name in names.split(","))


def _numeric_columns(rows: pd.DataFrame, taken: Collection[str]) -> list[str]:
    roles = set(map(fold, [*EXPECTED_COLUMNS, *",".join(taken).split(",")]))
    others = (name for name in rows.columns if fold(name) not in roles and not NOT_A_SCORE.fullmatch(name))
    return [name for name in others if _are_numbers(rows[name])]


def _are_numbers(cells: "pd.Series[str]") -> bool:
    """Tell whether most cells are numbers. The reader then refuses any other, and names its row."""
    counts = {str(cell): count for cell, count in cells.value_counts().items() if not is_missing(str(cell))}
    return 2 * sum(count for cell, count in counts.items() if as_number(cell) is not None) > sum(
        counts.values()
    )


def _holds_numbers(rows: pd.DataFrame) -> bool:
    """Tell whether a table's scores are numbers. Words, and the weights of errors, are read by their own rules."""
    names = {fold(name): name for name in rows.columns}
    scores = [names[fold(name)] for name in SYNONYMS["score"] if fold(name) in names]
    if scores:
        return _are_numbers(rows[scores[0]])
    return not names.keys() & {"severity", "weight", "rank", "pick", "chosen"}


def _named(frame: pd.DataFrame, found: Judgements, rated: Rated, names_judges: bool) -> pd.DataFrame:
    """Spell systems, questions and items as the raters' side does, and mark what answers every question."""
    frame = frame.drop(columns="excluded", errors="ignore")
    if "dimension" not in frame:
        frame = frame.assign(dimension=EVERY_QUESTION)
    for column, known in (*((side, rated.systems) for side in _SIDES), ("dimension", rated.questions)):
        if column in frame:
            frame[column] = _respelled(frame[column], known)
    is_other = ~frame["dimension"].isin(rated.questions)
    if "dimension" not in found.reading.used.values():
        is_unnamed = frame["dimension"].isin(_UNNAMED)
        if not names_judges:  # Each column that names no question is a metric.
            frame["rater"] = frame["rater"].mask(is_other & ~is_unnamed, frame["dimension"])
        frame["dimension"] = frame["dimension"].mask(
            is_other & (is_unnamed | (not names_judges)), EVERY_QUESTION
        )
    frame["item"] = _respelled(frame["item"], {item for _, item in rated.items})
    frame["paper"] = _papers(frame, rated, found.name)
    return frame


def _respelled(names: "pd.Series[str]", known: Collection[str]) -> "pd.Series[str]":
    spellings = {plain(name): name for name in known}
    return names.map(
        {name: name if name in known else spellings.get(plain(name), name) for name in names.unique()}
    )


def _papers(frame: pd.DataFrame, rated: Rated, where: str) -> "pd.Series[str]":
    """Give each row its item's paper. A table needs to name papers only where two have an item of one name."""
    items = pd.DataFrame(sorted(rated.items), columns=["paper", "item"])
    if "paper" in frame and items["paper"].ne("").any():
        return _respelled(frame["paper"], set(items["paper"]))
    is_shared = items["item"].duplicated(keep=False)
    if (unclear := frame["item"].isin(items["item"][is_shared])).any():
        row, item = frame.index[unclear][0], frame["item"][unclear].iloc[0]
        raise InputError(f"{where}, row {row}", f"several papers have an item {item!r}; add a column paper")
    return frame["item"].map(items[~is_shared].set_index("item")["paper"]).fillna("").astype(str)


def _lengths(table: Table, frames: Collection[pd.DataFrame], columns: Mapping[str, str]) -> pd.DataFrame:
    found = [pd.DataFrame(columns=["paper", "item", "system", "length"])]
    for side, column in columns.items():
        cells = table.rows[column]
        numbers = cells.map({cell: _count(cell) for cell in cells.unique()}).astype(float)
        if (bad := numbers.isna() & ~cells.map(is_missing)).any():
            row = cells.index[bad][0]
            raise InputError(f"{table.name}, row {row}", f"the length {cells[row]!r} is not a number")
        for frame in (each for each in frames if side in each):
            own = frame[["paper", "item", side]].rename(columns={side: "system"})
            found.append(own.assign(length=numbers.loc[frame.index].to_numpy()))
    return pd.concat(found)


def _count(cell: str) -> float | None:
    """Read a length, in which "1,250" and "1.250" can only mean 1250."""
    return as_number(cell.replace(doubtful_mark(cell), ""))
