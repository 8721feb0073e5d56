"""Analysing a user's own table, for a command, a page or the API."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings import EXPECTED_COLUMNS, RatingsFile, read_ratings
from d2s_eval.readers.tables import MAX_BYTES, Table, parse_table
from d2s_eval.readers.tables.reading import Reading, describe_reading
from d2s_eval.stats.agreement import analyze_labels
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.report import TRIALS
from d2s_eval.stats.results import Result


@dataclass(frozen=True)
class Upload:
    name: str
    ratings: RatingsFile
    reading: Reading
    # What our own exports say beside the scores, which must not be lost on the way back in.
    labels: dict[str, str]
    trial: str | None


def read_file(path: Path, options: dict[str, Any]) -> Upload:
    with path.open("rb") as file:
        return read_upload(path.name, file.read(MAX_BYTES + 1), options)


def read_upload(name: str, content: bytes, options: dict[str, Any]) -> Upload:
    """The options are `columns` (ours to the file's), `scale`, `systems`, `missing` and `encoding`, all optional."""
    columns: dict[str, str] = options.get("columns") or {}
    systems: Sequence[str] = options.get("systems") or ()
    expected = (*EXPECTED_COLUMNS, *columns.values(), *systems)
    table = parse_table(name, content, expected=expected, encoding=options.get("encoding") or None)
    scale, missing = options.get("scale") or None, options.get("missing") or ()
    ratings = read_ratings(table, columns=columns, scale=scale, systems=systems, missing=missing)
    labels, trial = _labels(table), _trial(table)
    uses = list(ratings.uses)
    if labels:
        uses.append(("system_note", "the note on a system"))
    if trial:
        uses.append(("data", "the kind of rater"))
    return Upload(name, ratings, describe_reading(table, uses, ratings.notes), labels, trial)


def analyse_table(upload: Upload, *, mixed: bool = True) -> Result:
    ratings = upload.ratings
    try:
        if ratings.kind == "labels":
            result = analyze_labels(ratings.frame)
        else:
            result = analyze(ratings.frame, scale=ratings.scale, mixed=mixed) | {"trial": upload.trial}
    except ValueError as error:
        raise InputError(upload.name, str(error)) from error
    return result | {"reading": asdict(upload.reading)}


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
