"""Reading and analysing a user's own tables, for a notebook, a command, a page or the HTTP API."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict, cast

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings import EXPECTED_COLUMNS, Judgements, read_ratings
from d2s_eval.readers.tables import Table, parse_table, read_table
from d2s_eval.readers.tables.frames import table_from_frame
from d2s_eval.stats.agreement import analyze_labels
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.schema import Question, Result
from d2s_eval.stats.sequential.rule import Rule


class ReadingOptions(TypedDict, total=False):
    """How to read a table; see `read_ratings`. An empty value means the default."""

    columns: Mapping[str, str]
    systems: Sequence[str]
    scale: Sequence[str]
    missing: Sequence[str]
    by: str
    encoding: str | None
    has_rule: bool


def list_files(path: Path) -> list[Path]:
    """List a folder's files, or else give the path itself. Hidden files and spreadsheets' locks are no tables."""
    if not path.is_dir():
        return [path]
    files = [
        file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise InputError(path, "is a folder with no files")
    return files


def read_sources(sources: Sequence[Path | pd.DataFrame], options: ReadingOptions) -> Judgements:
    names = [source.name for source in sources if isinstance(source, Path)]
    tables = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, Path):
            table = read_table(source, expected=_expected(options), encoding=options.get("encoding"))
            tables.append(replace(table, name=str(source)) if names.count(source.name) > 1 else table)
        else:
            table = table_from_frame(source)
            tables.append(replace(table, name=f"data frame {number}") if len(sources) > 1 else table)
    return _read(tables, options)


def read_uploads(files: Iterable[tuple[str, bytes]], options: ReadingOptions) -> Judgements:
    """Read files from their names and contents."""
    expected, encoding = _expected(options), options.get("encoding")
    return _read([parse_table(*file, expected=expected, encoding=encoding) for file in files], options)


def read_rule(text: str, source: object) -> Rule:
    try:
        return Rule(**json.loads(text))
    except (TypeError, RecursionError, json.JSONDecodeError):
        cause = (
            "the stopping rule must be a JSON object with difference, and perhaps looks, claim and spending"
        )
        raise InputError(source, cause) from None
    except ValueError as error:
        raise InputError(source, str(error)) from None


def analyse_table(
    found: Judgements,
    *,
    mixed: bool = True,
    difference: float | Mapping[str, float] | None = None,
    stopping: Rule | None = None,
) -> Result:
    """Analyse what was read. A stopping rule, given or stated in the table, brings its own `difference`."""
    result: Result
    if found.stopping_rule:
        stated = read_rule(found.stopping_rule, found.name)
        if stopping not in (None, stated):
            raise InputError(found.name, "states another stopping rule than the one given")
        stopping = stated
    if stopping:
        if difference not in (None, stopping.difference):
            raise InputError(found.name, "its stopping rule has fixed the smallest difference that matters")
        difference = stopping.difference
    try:
        if "labels" in found.frames:
            if difference is not None:
                raise ValueError("labels give agreement only, so a difference between systems does not apply")
            result = analyze_labels(found.frames["labels"])
        else:
            frames: dict[str, Any] = found.frames
            questions = {name: Question(lower_is_better=True) for name in sorted(found.lower_is_better)}
            result = analyze(
                **frames,
                questions=questions,
                by=found.by,
                scale=found.scale,
                mixed=mixed,
                difference=difference,
                stopping=stopping,
            )
            result["trial"] = found.trial
    except ValueError as error:
        raise InputError(found.name, str(error)) from error
    result["reading"] = cast(Any, asdict(found.reading))
    return result


def _expected(options: ReadingOptions) -> tuple[str, ...]:
    return (*EXPECTED_COLUMNS, *(options.get("columns") or {}).values(), *(options.get("systems") or ()))


def _read(tables: Sequence[Table], options: ReadingOptions) -> Judgements:
    return read_ratings(
        *tables,
        columns=options.get("columns") or {},
        scale=options.get("scale") or (),
        systems=options.get("systems") or (),
        missing=options.get("missing") or (),
        by=options.get("by") or "",
        has_rule=options.get("has_rule", False),
    )
