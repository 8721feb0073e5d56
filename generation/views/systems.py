"""Starting generation from a page."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from d2s_eval.corpus.models import Task
from d2s_eval.web.pages import ResearcherRequest, errors_on, posted
from generation import runs
from generation.forms import RunForm
from generation.versions import Models


def systems(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    models = Models(workspace)
    versions = {name: models.version(name) for name in models.ready}
    form = RunForm(workspace, versions, **posted(request))
    if form.is_valid():
        choice = dict(form.cleaned_data)
        with errors_on(form):
            version = models.version(choice.pop("system"), choice.pop("retriever"))
            runs.start_generation(version, runs.select_items(workspace, task=version.task, **choice))
            return redirect("jobs")
    groups = [
        (task, [(versions[name], models.ready[name]) for name in models.writing(task)]) for task in Task
    ]
    return render(request, "generation/systems.html", {"form": form, "groups": groups})
