"""Reading a file of outputs that was sent to the API."""

from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from d2s_eval.accounts.models import Workspace
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import (
    EXPECTED_COLUMNS,
    ColumnMapping,
    describe_outputs,
    guess_mapping,
    read_outputs,
)
from d2s_eval.readers.tables import Table, parse_table
from d2s_eval.web.pages import uploaded_bytes
from generation.importing import PREVIEWED_ITEMS, import_outputs
from generation.uploads import corpus_name


def preview(corpus: str, **source: Any) -> dict[str, Any]:
    """Describe what a file would import. A mapping that does not fit is reported, so that it can be corrected."""
    table, mapping = _parse(**source)
    try:
        rows, problem = read_outputs(table, mapping), ""
    except InputError as error:
        rows, problem = [], str(error)
    return {
        "corpus": corpus_name(corpus, table.name),
        "encoding": table.encoding,
        "columns": list(table.rows.columns),
        "mapping": asdict(mapping),
        "reading": describe_outputs(table, mapping, rows),
        "problem": problem,
        "systems": list(dict.fromkeys(system for row in rows for system in row.outputs)),
        "items": len(rows),
        "first_items": rows[:PREVIEWED_ITEMS],
    }


def store(workspace: Workspace, corpus: str, **source: Any) -> dict[str, Any]:
    table, mapping = _parse(**source)
    rows = read_outputs(table, mapping)
    imported = import_outputs(workspace, corpus_name(corpus, table.name), rows, table.name)
    return vars(imported) | {"reading": describe_outputs(table, mapping, rows)}


def _parse(file: UploadedFile[bytes], columns: dict[str, str], encoding: str) -> tuple[Table, ColumnMapping]:
    expected = (*EXPECTED_COLUMNS, *columns.values())
    table = parse_table(str(file.name), uploaded_bytes(file), expected=expected, encoding=encoding or None)
    return table, guess_mapping(table, columns)
