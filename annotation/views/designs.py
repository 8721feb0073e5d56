"""The design page, which each type of study fills with its own editor and template."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from annotation import lifecycle
from annotation.forms.design import Editor
from annotation.models import Study
from d2s_eval.design.protocol import BaseDesign
from d2s_eval.web.pages import ResearcherRequest, errors_on


def edit_design(
    request: ResearcherRequest,
    study: Study,
    make_editor: Callable[[Study, QueryDict | None], Editor[Any]],
    template: str,
    **context: Any,
) -> HttpResponse:
    if request.method != "POST":
        editor = make_editor(study, None)
    else:
        with transaction.atomic():
            lifecycle.lock(study)  # The page's changes are merged into the design as it is now.
            editor = make_editor(study, request.POST)
            if new := editor.design():
                with errors_on(editor.settings):
                    return save_design(request, study, new)
    return render(request, template, context | {"study": study, "editor": editor})


def save_design(request: ResearcherRequest, study: Study, design: BaseDesign) -> HttpResponse:
    lifecycle.redesign(study, design, by=request.user)
    messages.success(request, "The design is saved.")
    return redirect(study)
