"""The researcher's pages for authoring."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.authoring import commissioning
from annotation.authoring.forms import TaskForm, WritersForm
from d2s_eval.web.addresses import absolute_url
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, errors_on, page_of, posted


def tasks(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    form = TaskForm(corpus, **posted(request))
    if form.is_valid():
        with errors_on(form):
            return redirect(commissioning.create_task(corpus, **form.cleaned_data))
    page = page_of(request, commissioning.tasks_of(request.user.workspace).filter(corpus=corpus))
    return render(request, "authoring/tasks.html", {"corpus": corpus, "form": form, "page": page})


def task(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = commissioning.get_task(request.user.workspace, pk)
    form = WritersForm(**posted(request))
    if form.is_valid():
        with errors_on(form, "names"):
            commissioning.add_writers(found, form.cleaned_data["names"])
            return redirect(found)
    page = page_of(request, commissioning.writers_of(found))
    context = {
        "task": found,
        "form": form,
        "page": page,
        "rows": [(writer, absolute_url(writer.get_absolute_url(), request)) for writer in page],
        "rival": commissioning.rival_of(found.corpus, found.version.system.name),
    }
    return render(request, "authoring/task.html", context)


@require_POST
def delete(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = commissioning.get_task(request.user.workspace, pk)
    with errors_as_messages(request):
        commissioning.delete_task(found)
        return redirect("authoring", found.corpus.name)
    return redirect(found)


@require_POST
def act(request: ResearcherRequest, pk: int, writer_id: int, action: str) -> HttpResponse:
    writer = get_object_or_404(commissioning.get_task(request.user.workspace, pk).writers, pk=writer_id)
    match action:
        case "revoke":
            commissioning.revoke_link(writer)
        case "renew":
            commissioning.renew_link(writer)
        case _:
            raise Http404
    return redirect(writer.task)
