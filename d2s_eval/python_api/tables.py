"""Reading and analysing a user's own table, for a notebook, a command, a page or the HTTP API."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypedDict, cast

import pandas as pd

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings import EXPECTED_COLUMNS, RatingsFile, read_ratings
from d2s_eval.readers.tables import Table, parse_table, read_table
from d2s_eval.readers.tables.frames import table_from_frame
from d2s_eval.readers.tables.reading import Reading, describe_reading
from d2s_eval.stats.agreement import analyze_labels
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.report import TRIALS
from d2s_eval.stats.schema import Result


class ReadingOptions(TypedDict, total=False):
    """How to read a table; see `read_ratings`. An empty value means the default."""

    columns: Mapping[str, str]
    systems: Sequence[str]
    scale: Sequence[str]
    missing: Sequence[str]
    encoding: str | None


@dataclass(frozen=True)
class Upload:
    """A user's ratings or labels, read and ready to analyse."""

    name: str
    ratings: RatingsFile
    reading: Reading
    # What our own exports say beside the scores, which must not be lost on the way back in.
    labels: dict[str, str]
    trial: str | None


def read_file(path: Path, options: ReadingOptions) -> Upload:
    return _read(read_table(path, expected=_expected(options), encoding=options.get("encoding")), options)


def read_upload(name: str, content: bytes, options: ReadingOptions) -> Upload:
    table = parse_table(name, content, expected=_expected(options), encoding=options.get("encoding"))
    return _read(table, options)


def read_frame(frame: pd.DataFrame, options: ReadingOptions) -> Upload:
    return _read(table_from_frame(frame), options)


def analyse_table(upload: Upload, *, mixed: bool = True) -> Result:
    ratings = upload.ratings
    result: Result
    try:
        if ratings.kind == "labels":
            result = analyze_labels(ratings.frame)
        else:
            result = analyze(ratings.frame, scale=ratings.scale, mixed=mixed)
            result["trial"] = upload.trial
    except ValueError as error:
        raise InputError(upload.name, str(error)) from error
    result["reading"] = cast(Any, asdict(upload.reading))
    return result


def _expected(options: ReadingOptions) -> tuple[str, ...]:
    return (*EXPECTED_COLUMNS, *(options.get("columns") or {}).values(), *(options.get("systems") or ()))


def _read(table: Table, options: ReadingOptions) -> Upload:
    ratings = read_ratings(
        table,
        columns=options.get("columns") or {},
        scale=options.get("scale") or None,
        systems=options.get("systems") or (),
        missing=options.get("missing") or (),
    )
    labels, trial = _labels(table), _trial(table)
    uses = list(ratings.uses)
    if labels:
        uses.append(("system_note", "the note on a system"))
    if trial:
        uses.append(("data", "the kind of rater"))
    return Upload(table.name, ratings, describe_reading(table, uses, ratings.notes), labels, trial)


def _labels(table: Table) -> dict[str, str]:
    if not {"system", "system_note"} <= set(table.rows):
        return {}
    notes = table.rows[["system", "system_note"]].drop_duplicates().itertuples(index=False)
    return {system: f"{system} ({note})" for system, note in notes if note}


def _trial(table: Table) -> str | None:
    kinds = set(table.rows["data"].unique()) & {"real", *TRIALS} if "data" in table.rows else set()
    if len(kinds) > 1:
        cause = f"its column 'data' mixes {' and '.join(sorted(kinds))} raters; keep the rows of one kind"
        raise InputError(table.name, cause)
    return next(iter(kinds - {"real"}), None)
