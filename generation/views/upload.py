"""Uploading outputs. The browser keeps the file and sends it with each preview, so nothing is stored early."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from d2s_eval.pages import ResearcherRequest, errors_on, posted, uploaded_bytes
from generation.forms import MappingForm, UploadForm
from generation.importing import import_outputs

PREVIEWED_ITEMS = 3


def upload(request: ResearcherRequest) -> HttpResponse:
    # Imported here, since pandas is slow to load.
    from generation.uploads import ROLES, corpus_name_for
    from readers.outputs import EXPECTED_COLUMNS, ColumnMapping, guess_mapping, read_outputs
    from readers.tables import parse_table

    form = UploadForm(**posted(request))
    context: dict[str, Any] = {"form": form}
    table = None
    if form.is_valid():
        file = form.cleaned_data["file"]
        with errors_on(form, "file"):
            table = parse_table(file.name, uploaded_bytes(file), expected=EXPECTED_COLUMNS)
    if table is None:
        return render(request, "generation/upload.html", context)

    was_previewed = "corpus" in request.POST
    guess = asdict(guess_mapping(table)) | {"corpus": corpus_name_for(table.name)}
    sent = request.POST.dict() | {"system_columns": request.POST.getlist("system_columns")}
    data = sent if was_previewed else guess
    # A column that is given another role stops being a system.
    taken = {data.get(role) for role in ROLES}
    data["system_columns"] = [column for column in data["system_columns"] if column not in taken]
    choices = MappingForm(list(table.rows.columns), data=data)
    context |= {"table": table, "choices": choices}
    if choices.is_valid():
        chosen = choices.cleaned_data
        columns = {role: chosen[role] or None for role in ROLES}
        with errors_on(choices):
            rows = read_outputs(
                table, ColumnMapping(**columns, system_columns=tuple(chosen["system_columns"]))
            )
            systems = dict.fromkeys(system for row in rows for system in row.outputs)
            context |= {"items": rows[:PREVIEWED_ITEMS], "item_count": len(rows), "systems": list(systems)}
            if was_previewed and "confirm" in request.POST:
                imported = import_outputs(request.user.workspace, chosen["corpus"], rows, table.name)
                messages.success(request, str(imported))
                return redirect(reverse("new-study", query={"corpus": imported.corpus.name}))
    return render(request, "generation/upload.html", context)
