from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from d2s_eval.corpus import correcting
from d2s_eval.corpus.dependents import derived_from, users_of
from d2s_eval.corpus.exporting import download_corpus
from d2s_eval.corpus.files import send_document, send_page, send_picture
from d2s_eval.corpus.forms import CorrectionForm, UploadForm, revision_of
from d2s_eval.corpus.models import Document, PageSize, Paper, Picture, Status
from d2s_eval.corpus.uploading import pair_deck, upload_documents
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import (
    ResearcherRequest,
    errors_as_messages,
    errors_on,
    page_of,
    posted,
    posted_value,
    uploaded_bytes,
)


def _get_document(request: ResearcherRequest, pk: int) -> Document:
    return get_object_or_404(Document.objects.in_workspace(request.user.workspace), pk=pk)


def paper(request: ResearcherRequest, pk: int) -> HttpResponse:
    papers = Paper.objects.filter(corpus__workspace=request.user.workspace, content__isnull=False)
    found = get_object_or_404(papers, pk=pk)
    return render(request, "corpus/paper.html", {"corpus": found.corpus, "paper": found.document})


def upload(request: ResearcherRequest) -> HttpResponse:
    form = UploadForm(**posted(request), initial=request.GET.dict())
    if form.is_valid():
        data = form.cleaned_data
        files = ((file.name, uploaded_bytes(file)) for file in data["file"])
        with errors_on(form, "corpus"):
            uploaded = upload_documents(request.user.workspace, data["corpus"], files, data["split"])
            if not uploaded.job:
                messages.info(request, "There was nothing new to read.")
            return redirect("documents", uploaded.corpus.name)
    return render(request, "corpus/upload.html", {"form": form})


def documents(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    rows = corpus.documents.select_related("paper", "job").defer("slides", "paper__content", "job__arguments")
    waiting = corpus.documents.filter(status=Status.WAITING)
    counted = rows.annotate(item_count=Count("paper__items", filter=Q(paper__items__in_deck=True))).order_by(
        "key", "-kind", "pk"
    )
    jobs = Job.objects.filter(pk__in=waiting.values("job")).exclude(status=Job.Status.DONE)
    context = {
        "corpus": corpus,
        "page": page_of(request, counted),
        "jobs": jobs,
        "is_reading": any(job.is_active for job in jobs),
        "paper_count": corpus.papers.filter(content__isnull=False).count(),
        "keys_without_deck": corpus.documents.without_deck().values_list("key", flat=True),
    }
    return render(request, "corpus/documents.html", context)


def export(request: ResearcherRequest, name: str) -> HttpResponseBase:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    with errors_as_messages(request):
        return download_corpus(corpus)
    return redirect("documents", name)


def check(request: ResearcherRequest, pk: int) -> HttpResponse:
    """Show what was read from a paper and its deck, as a form for corrections. Either file's address leads here."""
    documents = Document.objects.in_workspace(request.user.workspace).select_related("paper")
    document = get_object_or_404(documents, pk=pk, status=Status.ADDED)
    found = document.paper
    assert found
    found.corpus = document.corpus
    derived = derived_from(document.corpus, found.items.all())
    talk, users = correcting.editable(found), users_of(found, derived)
    if request.POST and request.POST.get("revision") != revision_of(talk):
        messages.error(
            request, "This paper changed after you opened it, so nothing was saved. Here it is now."
        )
        return redirect(document)
    form = CorrectionForm(
        talk, into=f"{document.corpus.name[:40]}-corrected" if users else "", **posted(request)
    )
    if form.is_valid():
        with errors_on(form):
            corrected = correcting.correct(found, form.corrected(), into=form.cleaned_data["into"])
            messages.success(request, f"Saved in {corrected.corpus}.")
            return redirect(corrected.documents.papers().get())
    pictures = Picture.objects.filter(document__paper=found).values_list("name", "pk")
    ids = dict(pictures)  # Pages are named by numbers, and figures never are.
    context = {
        "document": document,
        "files": found.documents.defer("slides"),
        "form": form,
        "users": users,
        "derived": [each.name for each in derived],
        "figures": [(each, ids.get(each.figure.name)) for each in form.figures],
        "slides": [(each, ids.get(str(each.slide.pages[-1]))) for each in form.slides],
    }
    return render(request, "corpus/check.html", context)


@require_POST
def pair(request: ResearcherRequest, pk: int) -> HttpResponse:
    document = _get_document(request, pk)
    with errors_as_messages(request):
        pair_deck(document, posted_value(request, "paper", str))
    return redirect("documents", document.corpus.name)


@require_POST
def remove(request: ResearcherRequest, pk: int) -> HttpResponse:
    document = _get_document(request, pk)
    with errors_as_messages(request):
        correcting.remove(document)
    return redirect("documents", document.corpus.name)


def file(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    document = _get_document(request, pk)
    return send_document(document, document.name)


def rendering_page(request: ResearcherRequest, pk: int, number: int, size: PageSize) -> HttpResponseBase:
    return send_page(request.user.workspace, pk, number, size)


def picture(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    return send_picture(get_object_or_404(Picture, pk=pk, document__corpus__workspace=request.user.workspace))
