"""Following an upload that a worker imports, entering whole decks, and fetching their pages."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.api import get_corpus
from d2s_eval.corpus.files import send_page
from d2s_eval.corpus.models import PAGE_SIZES, Page, PageSize, Rendering
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.web.pages import ResearcherRequest
from generation.imports.own_decks import enter_decks
from generation.models import Upload

api = Routes("Outputs")


class ChangesSerializer(serializers.Serializer[Any]):
    replaced = serializers.IntegerField(help_text="Earlier outputs that the upload has another text for.")
    added = serializers.IntegerField(help_text="Items that are new to the corpus.")


class ImportReportSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    corpus = serializers.CharField()
    items = serializers.IntegerField()
    systems = serializers.ListField(child=serializers.CharField())
    outputs = serializers.IntegerField()
    changes = ChangesSerializer(allow_null=True, help_text="Null for a new corpus.")
    failures = serializers.ListField(
        child=serializers.CharField(), help_text="Each file that failed, and why."
    )
    notes = serializers.ListField(child=serializers.CharField(), help_text="What the pictures lack.")


class QueuedUploadSerializer(serializers.Serializer[Upload]):
    id = serializers.IntegerField()
    corpus = serializers.CharField()
    job = JobSerializer(allow_null=True)
    report = ImportReportSerializer(allow_null=True, help_text="Null until the outputs are visible.")


class WholeDecksInput(Input):
    systems = serializers.ListField(child=serializers.CharField(), default=list, max_length=20)
    author = serializers.BooleanField(
        default=False, help_text="Enter the authors' decks as the system `author`."
    )
    papers = serializers.ListField(child=serializers.CharField(), default=list, help_text="Empty means all.")
    into = OptionalText(help_text="The corpus for the decks. The default is NAME-decks.")


class RenderedPageSerializer(serializers.ModelSerializer[Page]):
    class Meta:
        model = Page
        fields = ["number", "width", "height", "text"]


class PageSizeQuery(Input):
    size = serializers.ChoiceField(PAGE_SIZES, default="image")


def _is_at_work(upload: Upload) -> bool:
    return upload.report is None and upload.job is not None and upload.job.is_active


@api.get("uploads/<int:pk>/", returns=QueuedUploadSerializer, is_pending=_is_at_work)
def get_upload(request: ResearcherRequest, pk: int) -> Upload:
    """Follow an upload that a worker imports. The status is 202 until its job ends."""
    return get_object_or_404(request.user.workspace.uploads.select_related("job"), pk=pk)


@api.post(
    "corpora/<slug:name>/whole-decks/",
    takes=WholeDecksInput,
    returns=QueuedUploadSerializer,
    status=HTTPStatus.ACCEPTED,
)
def enter_whole_decks(request: ResearcherRequest, name: str, **choice: Any) -> Upload:
    """Have our systems write a whole deck for each paper, and import the decks as pictures."""
    return enter_decks(get_corpus(request, name), **choice)


@api.get("renderings/<int:pk>/pages/", lists=RenderedPageSerializer)
def list_rendered_pages(request: ResearcherRequest, pk: int) -> QuerySet[Page]:
    """List the pages of a deck, a poster or a source, with their text."""
    return get_object_or_404(Rendering, pk=pk, corpus__workspace=request.user.workspace).pages.all()


@api.get("renderings/<int:pk>/pages/<int:number>/", takes=PageSizeQuery, streams=True)
def get_rendered_page(request: ResearcherRequest, pk: int, number: int, size: PageSize) -> HttpResponseBase:
    """Download one page, as WebP."""
    return send_page(request.user.workspace, pk, number, size)


urlpatterns = api.urlpatterns()
