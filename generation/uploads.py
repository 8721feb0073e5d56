"""Reading a file of outputs, for a command, a page or the API."""

from collections.abc import Mapping
from pathlib import Path

from django.utils.text import slugify

from d2s_eval.accounts.models import Workspace
from d2s_eval.identifiers.names import make_name
from d2s_eval.management.common import OPTION_NAMES
from d2s_eval.readers.errors import advice_naming
from d2s_eval.readers.outputs import EXPECTED_COLUMNS, describe_outputs, guess_mapping, read_outputs
from d2s_eval.readers.tables import read_table
from generation.importing import Imported, import_outputs


@advice_naming(OPTION_NAMES)
def import_file(
    workspace: Workspace, path: Path, corpus: str, columns: Mapping[str, str], encoding: str | None
) -> Imported:
    """Import a file for a command, and print how it was read, since a command has no preview."""
    table = read_table(path, expected=(*EXPECTED_COLUMNS, *columns.values()), encoding=encoding)
    mapping = guess_mapping(table, columns)
    items = read_outputs(table, mapping)
    imported = import_outputs(workspace, corpus_name(corpus, path.name), items, path.name)
    print(*describe_outputs(table, mapping, items).sentences, imported, sep="\n")
    return imported


def corpus_name(words: str, file: str) -> str:
    """Make a name of the user's words or, without any, of the file's name."""
    if words:
        return make_name(words) or words  # Storing refuses these, and says why.
    return slugify(Path(file).stem)[:50].strip("-_") or "outputs"
