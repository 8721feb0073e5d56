"""Uploading outputs. The browser keeps the files and sends them with each preview, so nothing is stored early."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from d2s_eval.web.pages import ResearcherRequest, errors_on, posted
from generation.forms import MappingForm, OutputsForm
from generation.importing import PREVIEWED_ITEMS, foresee, import_outputs, namesakes
from generation.imports.batches import BATCH_ROWS
from generation.imports.threads import giving_way


@giving_way()
def upload(request: ResearcherRequest) -> HttpResponse:
    # Imported here, since pandas is slow to load.
    from d2s_eval.readers.outputs import ROLES
    from generation.uploads import (
        corpus_name,
        known_items,
        queue_import,
        unused_corpus_name,
        uploaded_release,
    )

    form = OutputsForm(**posted(request))
    context: dict[str, Any] = {"form": form}
    words = request.POST.get("corpus", request.GET.get("corpus", "")).strip()
    release = None
    if form.is_valid():
        sent = form.cleaned_data
        with errors_on(form, "file"), form.naming_fields():
            parsed = uploaded_release(
                sent["file"],
                paths=request.POST.getlist("path"),
                source=sent["source"],
                reference=sent["reference"],
                questions=sent["questions"],
                encoding=sent["encoding"],
                known=known_items(request.user.workspace, words),
            )
            release, guess = parsed, asdict(parsed.mapping())
    if release is None:
        return render(request, "generation/upload.html", context)

    # Another encoding may spell the columns otherwise, so the choices that were made under the old one lapse.
    was_previewed = (
        "corpus" in request.POST and request.POST.get("read_as", release.encoding) == release.encoding
    )
    data = _corrected(guess, request.POST, ROLES) if was_previewed else guess
    columns = {role: data[role] or "" for role in ROLES if data[role] != guess[role] or release.is_one_table}
    if set(data["system_columns"]) != set(guess["system_columns"]) or release.is_one_table:
        columns["systems"] = data["system_columns"]
    if release.is_picture_folder:
        columns = {"system": request.POST.get("system", "")}
    outputs = release.read(columns if was_previewed else {})

    name = (
        corpus_name(words, release.name)
        if words
        else unused_corpus_name(request.user.workspace, release.name)
    )
    choices = MappingForm(
        release.columns(),
        has_plain_outputs=release.has_plain_outputs,
        has_records_as_sources=outputs.has_records_as_sources,
        is_for_paths=release.is_picture_folder,
        data=asdict(outputs.mapping) | {"corpus": name},
    )
    choices.is_valid()
    with errors_on(choices), form.naming_fields():
        items = outputs.checked()
        context["changes"] = foresee(request.user.workspace, name, items)
        if was_previewed and "confirm" in request.POST and choices.is_valid():
            name = choices.cleaned_data["corpus"]
            if outputs.attachments or sum(len(item.outputs) for item in items) > BATCH_ROWS:
                return _go_on(
                    request, queue_import(request.user.workspace, name, release, outputs).get_absolute_url()
                )
            imported = import_outputs(request.user.workspace, name, items, release.name)
            messages.success(request, str(imported))
            return _go_on(request, reverse("new-study", query={"corpus": imported.corpus.name}))
    context |= {
        "encoding": release.encoding,
        "choices": choices,
        "reading": outputs.reading,
        "failures": outputs.failures,
        "items": outputs.items[:PREVIEWED_ITEMS],
        "item_count": len(outputs.items),
        "systems": outputs.systems,
        "namesakes": namesakes(request.user.workspace, name, outputs.systems),
    }
    return render(request, "generation/upload.html", context)


def _go_on(request: ResearcherRequest, address: str) -> HttpResponse:
    """Redirect, or tell the page's script where to go: by following a redirect, it would use up the message."""
    return JsonResponse({"next": address}) if "X-Requested-With" in request.headers else redirect(address)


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
