"""Reading a file of outputs, for a command, a page or the API."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from django.utils.text import slugify

from d2s_eval.accounts.models import Workspace
from generation.importing import Imported, import_outputs
from readers.errors import InputError
from readers.outputs import EXPECTED_COLUMNS, ColumnMapping, guess_mapping, read_outputs
from readers.tables import Table, read_table

ROLES = ("item", "system", "text", "paper", "title", "source", "reference")


def import_file(
    workspace: Workspace, path: Path, corpus: str, columns: Mapping[str, str], encoding: str | None
) -> Imported:
    """For commands. It prints which column was taken for what, since they have no preview."""
    table = read_table(path, expected=(*EXPECTED_COLUMNS, *columns.values()), encoding=encoding)
    mapping = mapping_for(table, columns)
    imported = import_outputs(
        workspace, corpus or corpus_name_for(path.name), read_outputs(table, mapping), path.name
    )
    used = ", ".join(f"{role}={getattr(mapping, role)}" for role in ROLES if getattr(mapping, role))
    print(
        f"Read {path.name} as {table.encoding}, with the columns: {used or 'one for each system'}.",
        imported,
        sep="\n",
    )
    return imported


def corpus_name_for(file: str) -> str:
    return slugify(Path(file).stem)[:50].strip("-_") or "outputs"


def mapping_for(table: Table, columns: Mapping[str, str]) -> ColumnMapping:
    """The guessed mapping, corrected by `columns`: a role's column, or none, or `systems` as a list with commas."""
    if unknown := columns.keys() - {*ROLES, "systems"}:
        raise InputError(table.name, f"{min(unknown)!r} is not one of {', '.join(ROLES)} and systems")

    def spelled(name: str) -> str:
        return table.column(name) or name.strip()

    mapping = guess_mapping(table)
    chosen = {role: spelled(name) if name else None for role, name in columns.items() if role in ROLES}
    if "systems" in columns:
        systems = tuple(map(spelled, columns["systems"].split(",")))
        freed = [role for role in ROLES if role in ("system", "text") or getattr(mapping, role) in systems]
        chosen = dict.fromkeys(freed) | chosen
    elif chosen.get("system") or chosen.get("text"):
        systems = ()
    else:
        systems = tuple(column for column in mapping.system_columns if column not in chosen.values())
    return replace(mapping, system_columns=systems, **chosen)
