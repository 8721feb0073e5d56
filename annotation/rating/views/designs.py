"""The pages that create a rating study and change its design."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render

from annotation import lifecycle
from annotation.rating.exports import download_design
from annotation.rating.forms.design import design_editor
from annotation.rating.forms.studies import DesignFileForm, NewStudyForm
from annotation.rating.lookups import get_rating_study
from annotation.rating.presets import suggest_design
from annotation.rating.preview import preview_round
from annotation.views.designs import edit_design, save_design
from d2s_eval.design import files
from d2s_eval.design.protocol import Design
from d2s_eval.design.translating import in_its_language
from d2s_eval.errors import Refusal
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
    return render(request, "rating/new.html", {"form": form, "has_items": workspace.corpora.exists()})


def design(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_rating_study(request, name)
    return edit_design(request, study, design_editor, "rating/design.html", file_form=DesignFileForm())


def preview(request: ResearcherRequest, name: str) -> JsonResponse:
    """Draw a round of the design that the page sends, or else of the stored one, or say what is wrong with it."""
    study = get_rating_study(request, name)
    editor = design_editor(study, request.POST if request.method == "POST" else None)
    if design := editor.edited() if request.method == "POST" else editor.stored:
        try:
            design = in_its_language(design, study.design.language)
            page = preview_round(study.workspace.corpora.get(name=design.corpus), design)
        except Refusal as refusal:
            return JsonResponse({"problem": str(refusal)})
        return JsonResponse({"page": page.text})
    return JsonResponse({"problem": next(editor.problems(), "Reload the page.")})


def design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    """Give the design as a file, or take one back."""
    study = get_rating_study(request, name)
    if request.method != "POST":
        return download_design(study)
    form = DesignFileForm(**posted(request))
    if form.is_valid():
        file = form.cleaned_data["config"]
        with errors_on(form, "config"):
            return save_design(request, study, files.from_toml(file.name, file.content))
    context = {"study": study, "editor": design_editor(study, None), "file_form": form}
    return render(request, "rating/design.html", context)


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
