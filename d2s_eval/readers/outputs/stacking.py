"""Giving each output a row, where a record holds several that each name their system."""

import re
from dataclasses import replace

import pandas as pd

from d2s_eval.readers.outputs.column_names import SYNONYMS
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import count_known, fold
from d2s_eval.readers.tables.json_fields import tabulate

SYSTEM_NAMES = {fold(name) for name in SYNONYMS["system"]}
SIDE = re.compile(r"(.+)[ _]([A-Da-d1-9])")


def stacked(table: Table) -> Table:
    """Stack a list of outputs in each record, or columns such as `model_a, answer_a, model_b, answer_b`."""
    if table.column(*SYNONYMS["system"]):
        return table
    for column, cells in table.lists.items():
        entries = [entry for each in cells.values() for entry in each]
        if entries and all(map(_names_its_system, entries)):
            return _from_list(table, column)
    return _from_sides(table)


def _names_its_system(entry: object) -> bool:
    """Tell whether a list's entry is an output. A chat message may name its model too."""
    return isinstance(entry, dict) and "role" not in entry and count_known([*entry], SYSTEM_NAMES) > 0


def _from_list(table: Table, column: str) -> Table:
    pairs = [(row, entry) for row, entries in table.lists[column].items() for entry in entries]
    inner = tabulate(table.name, {place: entry for place, (_, entry) in enumerate(pairs)}).rows
    numbers = pd.Index([pairs[place][0] for place in inner.index], name="row")
    outer = table.rows.drop(columns=column).loc[numbers]
    # The record's own `id` or `instruction` describes the item, so it keeps its name.
    names = {each: f"{column}.{each}" for each in inner.columns if table.column(each)}
    rows = pd.concat(
        [outer.reset_index(drop=True), inner.rename(columns=names).reset_index(drop=True)], axis=1
    )
    return replace(table, rows=rows.set_axis(numbers), nested=table.nested - {column})


def _from_sides(table: Table) -> Table:
    sides: dict[str, dict[str, str]] = {}
    for column in table.rows.columns:
        if match := SIDE.fullmatch(column):
            sides.setdefault(match[2], {})[column] = match[1]
    stems = {frozenset(each.values()) for each in sides.values()}
    if len(sides) < 2 or len(stems) > 1 or any(map(table.column, shared := stems.pop())):
        return table
    if len(shared) < 2 or not count_known([*shared], SYSTEM_NAMES):
        return table
    paired = [column for each in sides.values() for column in each]
    parts = [table.rows.rename(columns=each).drop(columns=paired, errors="ignore") for each in sides.values()]
    nested = {stem for each in sides.values() for column, stem in each.items() if column in table.nested}
    rows = pd.concat(parts).sort_index(kind="stable")
    return replace(table, rows=rows, nested=(table.nested - set(paired)) | nested)
