"""The pages that create a study and change its design."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation import lifecycle
from annotation.forms.design import design_editor
from annotation.forms.studies import NewStudyForm
from annotation.presets import suggest_design
from annotation.views.studies import get_study
from d2s_eval.pages import ResearcherRequest, errors_on, posted
from d2s_eval.tables import attachment
from design import files


def new_study(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    corpus = request.GET.get("corpus", "")
    initial = {"corpus": corpus, "name": corpus, "preset": request.GET.get("preset", "default")}
    form = NewStudyForm(workspace, initial=initial, **posted(request))
    design = None
    if form.is_valid():
        config = form.cleaned_data["config"]
        with errors_on(form, "config" if config else "corpus"):
            suggested = suggest_design(form.cleaned_data["corpus"], form.cleaned_data["preset"])
            design = (
                files.from_toml(config.name, config.read(files.MAX_BYTES + 1), suggested)
                if config
                else suggested
            )
    if design:
        with errors_on(form):
            return redirect(
                lifecycle.create_study(workspace, form.cleaned_data["name"], design, by=request.user)
            )
    return render(request, "studies/new.html", {"form": form, "has_items": workspace.corpora.exists()})


def design(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    editor = design_editor(study, request.POST if request.method == "POST" else None)
    if request.method == "POST" and (new := editor.design()):
        with errors_on(editor.settings):
            lifecycle.redesign(study, new, by=request.user)
            messages.success(request, "The design is saved.")
            return redirect(study)
    return render(request, "studies/design.html", {"study": study, "editor": editor})


def design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    study = get_study(request, name)
    return attachment([files.to_toml(study.design).encode()], f"{study}.toml", "application/toml")
