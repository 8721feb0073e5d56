"""Following an upload that a worker imports, and asking for our own systems' whole decks."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from d2s_eval.web.pages import ResearcherRequest, errors_on, posted
from generation.decks.systems import system_names
from generation.forms import WholeDecksForm
from generation.imports.own_decks import enter_decks


def uploaded(request: ResearcherRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(request.user.workspace.uploads.select_related("job"), pk=pk)
    return render(
        request, "generation/uploaded.html", {"upload": upload, "job": upload.job, "report": upload.report}
    )


def whole_decks(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    form = WholeDecksForm(corpus, system_names(request.user.workspace), **posted(request))
    if form.is_valid():
        with errors_on(form):
            return redirect(enter_decks(corpus, **form.cleaned_data))
    return render(request, "generation/enter_decks.html", {"corpus": corpus, "form": form})
