"""The pages that create a study and change its design."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation import lifecycle
from annotation.forms.design import Editor, design_editor
from annotation.forms.studies import DesignFileForm, NewStudyForm
from annotation.models import Study
from annotation.rating.presets import suggest_design
from annotation.views.studies import get_study
from d2s_eval.design import files
from d2s_eval.design.protocol import Design
from d2s_eval.web.downloads import attachment
from d2s_eval.web.pages import ResearcherRequest, errors_on, posted


def new_study(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    corpus = request.GET.get("corpus", "")
    initial = {"corpus": corpus, "name": corpus, "preset": request.GET.get("preset", "default")}
    form = NewStudyForm(workspace, initial=initial, **posted(request))
    design = None
    if form.is_valid():
        with errors_on(form, "config" if form.cleaned_data["config"] else "preset"):
            design = _chosen_design(request, form)
    if design:
        with errors_on(form):
            study = lifecycle.create_study(workspace, form.cleaned_data["name"], design, by=request.user)
            if design.corpus != (chosen := form.cleaned_data["corpus"].name):
                messages.info(
                    request,
                    f"The study rates {design.corpus}, which its design file names, and not {chosen}.",
                )
            return redirect(study)
    return render(request, "studies/new.html", {"form": form, "has_items": workspace.corpora.exists()})


def design(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    if request.method != "POST":
        return _design_page(request, study, design_editor(study, None), DesignFileForm())
    with transaction.atomic():
        lifecycle.lock(study)  # The page's changes are merged into the design as it is now.
        editor = design_editor(study, request.POST)
        if new := editor.design():
            with errors_on(editor.settings):
                return _save(request, study, new)
    return _design_page(request, study, editor, DesignFileForm())


def design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    """Give the design as a file, or take one back."""
    study = get_study(request, name)
    if request.method != "POST":
        return attachment([files.to_toml(study.design).encode()], f"{study}.toml", "application/toml")
    form = DesignFileForm(**posted(request))
    if form.is_valid():
        file = form.cleaned_data["config"]
        with errors_on(form, "config"):
            return _save(request, study, files.from_toml(file.name, file.content))
    return _design_page(request, study, design_editor(study, None), form)


def _chosen_design(request: ResearcherRequest, form: NewStudyForm) -> Design:
    corpus, preset, file = (form.cleaned_data[name] for name in ("corpus", "preset", "config"))
    if not file:
        return suggest_design(corpus, preset)
    named = files.read_settings(file.name, file.content).get("corpus")
    corpus = next((each for each in request.user.workspace.corpora.all() if each.name == named), corpus)
    # The file may name models that have yet to write anything.
    return files.from_toml(
        file.name, file.content, suggest_design(corpus, None if preset == "default" else preset)
    )


def _save(request: ResearcherRequest, study: Study, new: Design) -> HttpResponse:
    lifecycle.redesign(study, new, by=request.user)
    messages.success(request, "The design is saved.")
    return redirect(study)


def _design_page(
    request: ResearcherRequest, study: Study, editor: Editor[Design], file_form: DesignFileForm
) -> HttpResponse:
    return render(request, "studies/design.html", {"study": study, "editor": editor, "file_form": file_form})
