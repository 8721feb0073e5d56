"""Reading a researcher's own outputs, from one table or from the files of a release."""

from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.readers.outputs.column_names import EXPECTED_COLUMNS, ROLES
from d2s_eval.readers.outputs.columns import ColumnMapping, guess_mapping, named_system
from d2s_eval.readers.outputs.files import File, Files, files_at, files_from
from d2s_eval.readers.outputs.parts import Part
from d2s_eval.readers.outputs.releases import Outputs, Release, read_parts
from d2s_eval.readers.tables import Table

__all__ = [
    "EXPECTED_COLUMNS",
    "ROLES",
    "ColumnMapping",
    "File",
    "Files",
    "ItemOutputs",
    "Outputs",
    "Release",
    "files_at",
    "files_from",
    "guess_mapping",
    "read_outputs",
]


def read_outputs(table: Table, mapping: ColumnMapping) -> list[ItemOutputs]:
    """Read one table's items in file order, or raise `InputError`."""
    return read_parts([Part(table, mapping, system=named_system(table.preamble))], [], table.name)[0]
