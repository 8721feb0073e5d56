"""Checks callers' data frames and turns their names into integer codes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

MAX_SYSTEMS = 50
MAX_DIMENSIONS = 50
LARGEST_NUMBER = 1e9


@dataclass(frozen=True)
class Factor:
    """A column of names: row i holds `names[codes[i]]`, and every name is used."""

    codes: Codes
    names: Sequence[str]

    def __len__(self) -> int:
        return len(self.names)

    def where(self, rows: Mask | Codes) -> "Factor":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self)) > 0
        return Factor((np.cumsum(used) - 1)[codes], list(compress(self.names, used)))

    def among(self, names: Collection[str]) -> Mask:
        wanted = set(names)
        return np.array([name in wanted for name in self.names], dtype=bool)[self.codes]


@dataclass(frozen=True)
class Scores:
    """One number a row, with who gave it and to what. Names are sorted by code point."""

    rater: Factor
    paper: Factor
    item: Factor
    system: Factor
    value: Floats

    def __len__(self) -> int:
        return len(self.value)

    @property
    def has_papers(self) -> bool:
        return any(self.paper.names)

    @property
    def source(self) -> Factor:
        """Return what a finding must carry over to: papers where they are known, otherwise items."""
        return self.paper if self.has_papers else self.item

    @property
    def rounds(self) -> Codes:
        """Number each row's round, which is one rater's look at one item."""
        return cross(self.rater.codes, self.item.codes)

    @property
    def outputs(self) -> Codes:
        return cross(self.item.codes, self.system.codes)

    @property
    def judgements(self) -> Codes:
        """Number each row's rater and output together."""
        return cross(self.rater.codes, self.item.codes, self.system.codes)

    def averaged(self) -> "Scores":
        """Merge the rows in which one rater scored one output into their mean."""
        judgement = self.judgements
        if judgement.max(initial=-1) + 1 == len(self):
            return self
        first = np.unique(judgement, return_index=True)[1]
        return replace(self.where(first), value=np.bincount(judgement, self.value) / np.bincount(judgement))

    def where(self, rows: Mask | Codes) -> "Scores":
        rater, paper, item, system = (f.where(rows) for f in (self.rater, self.paper, self.item, self.system))
        return Scores(rater, paper, item, system, self.value[rows])

    def counts(self, factor: Factor) -> Codes:
        """Count the rows for each level of `factor` (down) and each system (across)."""
        shape = len(factor), len(self.system)
        return np.bincount(self._cells(factor), minlength=shape[0] * shape[1]).reshape(shape)

    def means(self, factor: Factor) -> Floats:
        """Average the scores in each cell of `counts`, with NaN for an empty cell."""
        counts = self.counts(factor)
        return self.sums(factor, self.value) / np.where(counts, counts, np.nan)

    def sums(self, factor: Factor, values: Floats) -> Floats:
        """Sum `values`, which has one number a row, in each cell of `counts`."""
        shape = len(factor), len(self.system)
        return np.bincount(self._cells(factor), values, shape[0] * shape[1]).reshape(shape).astype(float)

    def _cells(self, factor: Factor) -> Codes:
        return factor.codes * len(self.system) + self.system.codes


def cross(first: Codes, *others: Codes) -> Codes:
    """Number the combinations that occur, from 0, in order of appearance."""
    for other in others:
        first = pd.factorize(first * (other.max(initial=0) + 1) + other)[0]
    return first


def join(tables: Sequence[Scores]) -> Scores:
    """Put several tables' rows together, matching raters, papers, items and systems by name."""
    if len(tables) == 1:
        return tables[0]

    def joined(factors: Sequence[Factor]) -> Factor:
        order = {name: code for code, name in enumerate(sorted({name for f in factors for name in f.names}))}
        codes = (np.array([order[name] for name in f.names], np.intp)[f.codes] for f in factors)
        return Factor(np.concatenate([np.empty(0, np.intp), *codes]), list(order))

    rater, paper, item, system = (
        joined([getattr(table, role) for table in tables]) for role in ("rater", "paper", "item", "system")
    )
    values = np.concatenate([np.empty(0), *(table.value for table in tables)])
    return Scores(rater, paper, _within(item, paper), system, values)


def read_scores(frame: pd.DataFrame, value: str, what: str, *, needs_system: bool = True) -> Scores:
    require_columns(
        frame, ["rater", "item", "system", value] if needs_system else ["rater", "item", value], what
    )
    rater, item = (read_names(frame, column, what) for column in ("rater", "item"))
    system = read_names(frame, "system", what) if needs_system else read_optional_names(frame, "system")
    if (named := sum(map(bool, system.names))) > MAX_SYSTEMS:
        raise ValueError(f"The {what} name {named:,} systems; the limit is {MAX_SYSTEMS}.")
    paper = read_optional_names(frame, "paper")
    if "paper" in frame:
        item = _within(item, paper)
    return Scores(rater, paper, item, system, read_numbers(frame, value, what))


def _within(item: Factor, paper: Factor) -> Factor:
    """Tell apart the items of different papers that share a name."""
    _, first, codes = np.unique(item.codes * len(paper) + paper.codes, True, True)
    return Factor(codes, [item.names[code] for code in item.codes[first]])


def require_columns(frame: pd.DataFrame, columns: Sequence[str], what: str) -> None:
    if missing := [column for column in columns if column not in frame]:
        raise ValueError(f"The {what} need a column named {' and one named '.join(map(repr, missing))}.")
    if frame.columns.has_duplicates:
        raise ValueError(
            f"The {what} have two columns named {frame.columns[frame.columns.duplicated()][0]!r}."
        )


def read_names(frame: pd.DataFrame, column: str, what: str) -> Factor:
    factor = _factor(frame[column])
    refuse_rows(frame, factor.among([""]), what, f"the {column} is blank")
    return factor


def read_optional_names(frame: pd.DataFrame, column: str) -> Factor:
    """Read a column that may be blank or absent, which both give the name ""."""
    if column in frame:
        return _factor(frame[column])
    return Factor(np.zeros(len(frame), np.intp), [""] if len(frame) else [])


def read_words(frame: pd.DataFrame, column: str, meanings: Mapping[str, float], what: str) -> Floats:
    """Turn a column of known words into their numbers. The word "" stands for a blank."""
    words = _factor(frame[column])
    known = ", ".join(repr(word) for word in meanings if word)
    refuse_rows(frame, ~words.among(meanings), what, f"the {column} is not one of {known}")
    return np.array([meanings[word] for word in words.names], float)[words.codes]


def read_numbers(frame: pd.DataFrame, column: str, what: str) -> Floats:
    """Read a column as floats, with NaN for a missing value."""
    numbers = pd.to_numeric(frame[column], errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    bad = frame[column].notna().to_numpy() & ~(np.abs(numbers) <= LARGEST_NUMBER)
    refuse_rows(frame, bad, what, f"the {column} is not a number between minus and plus a billion")
    return numbers


def refuse_repeats(frame: pd.DataFrame, keys: Sequence[Factor], what: str, cause: str) -> None:
    repeated = pd.Index(cross(*(key.codes for key in keys))).duplicated()
    refuse_rows(frame, repeated, what, cause)


def refuse_rows(frame: pd.DataFrame, bad: Mask, what: str, cause: str) -> None:
    if bad.any():
        raise ValueError(f"In row {frame.index[int(bad.argmax())]} of the {what}, {cause}.")


def _factor(column: "pd.Series[str]") -> Factor:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    texts = ["" if missing else str(value) for value, missing in zip(values, pd.isna(values), strict=True)]
    texts = [text if text.strip() else "" for text in texts]
    order = {name: code for code, name in enumerate(sorted(set(texts)))}
    return Factor(np.array([order[text] for text in texts], dtype=np.intp)[codes], list(order))
