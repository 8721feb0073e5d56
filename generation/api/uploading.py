"""Reading a file of outputs that was sent to the API."""

from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from d2s_eval.accounts.models import Workspace
from d2s_eval.pages import uploaded_bytes
from generation.importing import Imported, import_outputs
from generation.uploads import corpus_name_for, mapping_for
from generation.views.upload import PREVIEWED_ITEMS
from readers.errors import InputError
from readers.outputs import EXPECTED_COLUMNS, ColumnMapping, read_outputs
from readers.tables import Table, parse_table


def preview(corpus: str, **source: Any) -> dict[str, Any]:
    """A mapping that does not fit is reported beside the columns, so that it can be put right."""
    table, mapping = _parse(**source)
    try:
        rows, problem = read_outputs(table, mapping), ""
    except InputError as error:
        rows, problem = [], str(error)
    return {
        "corpus": corpus or corpus_name_for(table.name),
        "encoding": table.encoding,
        "columns": list(table.rows.columns),
        "mapping": asdict(mapping),
        "problem": problem,
        "systems": list(dict.fromkeys(system for row in rows for system in row.outputs)),
        "items": len(rows),
        "first_items": rows[:PREVIEWED_ITEMS],
    }


def store(workspace: Workspace, corpus: str, **source: Any) -> Imported:
    table, mapping = _parse(**source)
    return import_outputs(
        workspace, corpus or corpus_name_for(table.name), read_outputs(table, mapping), table.name
    )


def _parse(file: UploadedFile[bytes], columns: dict[str, str], encoding: str) -> tuple[Table, ColumnMapping]:
    expected = (*EXPECTED_COLUMNS, *columns.values())
    table = parse_table(str(file.name), uploaded_bytes(file), expected=expected, encoding=encoding or None)
    return table, mapping_for(table, columns)
