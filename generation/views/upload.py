"""Uploading outputs. The browser keeps the file and sends it with each preview, so nothing is stored early."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from d2s_eval.web.pages import ResearcherRequest, errors_on, posted, uploaded_bytes
from d2s_eval.web.table_forms import TableForm
from generation.forms import MappingForm
from generation.importing import PREVIEWED_ITEMS, import_outputs


def upload(request: ResearcherRequest) -> HttpResponse:
    # Imported here, since pandas is slow to load.
    from d2s_eval.readers.outputs import (
        EXPECTED_COLUMNS,
        ROLES,
        ColumnMapping,
        describe_outputs,
        guess_mapping,
        read_outputs,
    )
    from d2s_eval.readers.tables import parse_table
    from generation.uploads import corpus_name

    form = TableForm(**posted(request))
    context: dict[str, Any] = {"form": form}
    table = None
    if form.is_valid():
        file = form.cleaned_data["file"]
        with errors_on(form, "file"), form.naming_fields():
            encoding = form.cleaned_data["encoding"] or None
            table = parse_table(file.name, uploaded_bytes(file), expected=EXPECTED_COLUMNS, encoding=encoding)
    if table is None:
        return render(request, "generation/upload.html", context)

    # Another encoding may spell the columns otherwise, so the choices that were made under the old one lapse.
    was_previewed = "corpus" in request.POST and request.POST.get("read_as", table.encoding) == table.encoding
    data = asdict(guess_mapping(table))
    data = _corrected(data, request.POST, ROLES) if was_previewed else data
    words = request.POST.get("corpus", "").strip()
    choices = MappingForm(list(table.rows.columns), data=data | {"corpus": corpus_name(words, table.name)})
    context |= {"table": table, "choices": choices}
    if choices.errors.keys() - {"corpus"}:  # A bad name must not take the preview and its button away.
        return render(request, "generation/upload.html", context)

    chosen = choices.cleaned_data
    columns = {role: chosen[role] or None for role in ROLES}
    mapping = ColumnMapping(**columns, system_columns=tuple(chosen["system_columns"]))
    rows = []
    with errors_on(choices), form.naming_fields():
        rows = read_outputs(table, mapping)
    reading = describe_outputs(table, mapping, rows)
    if was_previewed and "confirm" in request.POST and choices.is_valid():
        with errors_on(choices):
            imported = import_outputs(request.user.workspace, chosen["corpus"], rows, table.name)
            messages.success(request, str(imported))
            return redirect(reverse("new-study", query={"corpus": imported.corpus.name}))
    systems = list(dict.fromkeys(system for row in rows for system in row.outputs))
    context |= {
        "reading": reading,
        "items": rows[:PREVIEWED_ITEMS],
        "item_count": len(rows),
        "systems": systems,
    }
    return render(request, "generation/upload.html", context)


def _corrected(guess: dict[str, Any], sent: QueryDict, roles: Sequence[str]) -> dict[str, Any]:
    """Return the mapping that was sent. Where a choice clashes with what was only guessed, the guess gives way."""
    data: dict[str, Any] = {role: sent.get(role) or None for role in roles}
    chosen = {role: column for role, column in data.items() if column and column != guess[role]}
    systems = [column for column in sent.getlist("system_columns") if column not in chosen.values()]
    is_long_chosen = bool(chosen.keys() & {"system", "text"})
    if is_long_chosen:
        systems = [column for column in systems if column not in guess["system_columns"]]
    outputs = {*systems, chosen.get("system"), chosen.get("text")}
    for role in data.keys() - chosen.keys():
        is_an_output = role in ("system", "text")
        if data[role] in outputs or (is_an_output and (systems or data[role] in chosen.values())):
            data[role] = None
    return data | {"system_columns": systems}
