"""Starting generation and training from a page."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from d2s_eval.pages import ResearcherRequest, errors_as_messages, errors_on, posted
from engine.systems import SYSTEMS
from generation import runs
from generation.forms import RunForm
from generation.versions import model_version


def systems(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    form = RunForm(workspace, **posted(request))
    if form.is_valid():
        choice = dict(form.cleaned_data)
        with errors_on(form):
            version = model_version(workspace, choice.pop("system"), choice.pop("retriever"))
            runs.start_generation(version, runs.select_items(workspace, **choice))
            return redirect("jobs")
    rows = [(version, SYSTEMS[name], name in runs.TRAINABLE) for name, version in form.versions.items()]
    return render(request, "generation/systems.html", {"form": form, "rows": rows})


@require_POST
def train(request: ResearcherRequest, system: str) -> HttpResponse:
    with errors_as_messages(request):
        runs.start_training(request.user.workspace, system)
        return redirect("jobs")
    return redirect("systems")
