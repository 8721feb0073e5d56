from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.corpus import correcting, uploading
from d2s_eval.corpus.api import get_corpus
from d2s_eval.corpus.exporting import download_corpus
from d2s_eval.corpus.files import send_document, send_picture
from d2s_eval.corpus.models import Document, Paper, Split
from d2s_eval.readers import documents
from d2s_eval.web.pages import ResearcherRequest, uploaded_bytes

api = Routes("Papers and decks")


class DocumentSerializer(serializers.ModelSerializer[Document]):
    corpus = serializers.CharField(source="corpus.name")

    class Meta:
        model = Document
        fields = ["id", "corpus", "name", "key", "kind", "status", "note", "paper", "pages", "job"]


class DocumentsInput(Input):
    file = serializers.ListField(
        child=serializers.FileField(max_length=255, allow_empty_file=True),
        allow_empty=False,
        help_text="Papers and decks, paired by their names. Repeat the field for each.",
    )
    corpus = serializers.CharField(max_length=50, default=uploading.DEFAULT_CORPUS)
    split = serializers.ChoiceField(Split.values, default="", allow_blank=True)


class DocumentUploadSerializer(serializers.Serializer[uploading.Upload]):
    corpus = serializers.CharField(source="corpus.name")
    job = serializers.IntegerField(source="job.pk", allow_null=True)
    documents = DocumentSerializer(many=True)


class PairingInput(Input):
    paper = serializers.CharField(max_length=200, help_text="The paper's key.")


class OneLine(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        super().__init__(r"\A[^\n\r]+\Z", error_messages={"invalid": "This must be one line."}, **options)


class SectionSerializer(Input):
    number = OneLine(allow_blank=True, max_length=30)
    heading = OneLine(allow_blank=True)
    sentences = serializers.ListField(child=OneLine())
    level = serializers.IntegerField(
        min_value=0,
        max_value=99,
        default=0,
        help_text="1 at the top. It places a heading that has no number.",
    )


class FigureSerializer(Input):
    name = OneLine()
    caption = OneLine(allow_blank=True)


class SlideSerializer(Input):
    key = OneLine()
    title = OneLine(allow_blank=True, help_text="A slide with none is left out of the corpus.")
    lines = serializers.ListField(child=OneLine())
    pages = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="Cannot be changed."
    )
    figures = serializers.ListField(child=OneLine())


class ReadingSerializer(Input):
    title = OneLine()
    abstract = OneLine(allow_blank=True)
    split = serializers.ChoiceField(Split.values, allow_blank=True)
    sections = SectionSerializer(many=True)
    figures = FigureSerializer(many=True)
    slides = SlideSerializer(many=True)


class CorrectionInput(ReadingSerializer):
    into = OptionalText(max_length=50, help_text="A corpus for a corrected copy, where the paper is in use.")


def _paper_of(request: ResearcherRequest, pk: int) -> Paper:
    return get_object_or_404(Paper, documents=read_document(request, pk))


@api.post(
    "documents/", takes=DocumentsInput, returns=DocumentUploadSerializer, is_pending=lambda upload: upload.job
)
def upload_documents(
    request: ResearcherRequest, file: Sequence[UploadedFile[bytes]], corpus: str, split: str
) -> uploading.Upload:
    """Upload papers and decks. Once the job is done, each document's `status` and `note` say what became of it."""
    files = ((str(each.name), uploaded_bytes(each)) for each in file)
    return uploading.upload_documents(request.user.workspace, corpus, files, split)


@api.get("corpora/<slug:name>/documents/", lists=DocumentSerializer)
def list_documents(request: ResearcherRequest, name: str) -> QuerySet[Document]:
    """List a corpus's uploaded files, with what became of each."""
    return get_corpus(request, name).documents.defer("slides")


@api.get("corpora/<slug:name>/sciduet.zip", streams=True)
def export_corpus(request: ResearcherRequest, name: str) -> HttpResponseBase:
    """Download a corpus as a zip file in SciDuet's layout."""
    return download_corpus(get_corpus(request, name))


@api.get("documents/<int:pk>/", returns=DocumentSerializer)
def read_document(request: ResearcherRequest, pk: int) -> Document:
    """Show what became of one uploaded file."""
    return get_object_or_404(Document.objects.in_workspace(request.user.workspace), pk=pk)


@api.delete("documents/<int:pk>/")
def remove_document(request: ResearcherRequest, pk: int) -> None:
    """Remove a deck with its slides, or a paper with its deck. This is refused while any work uses them."""
    correcting.remove(read_document(request, pk))


@api.post(
    "documents/<int:pk>/pair/", takes=PairingInput, returns=DocumentSerializer, status=HTTPStatus.ACCEPTED
)
def pair_deck(request: ResearcherRequest, pk: int, paper: str) -> Document:
    """Give an unpaired deck to a paper whose file has another name."""
    uploading.pair_deck(read_document(request, pk), paper)
    return read_document(request, pk)


@api.get("documents/<int:pk>/reading/", returns=ReadingSerializer)
def read_reading(request: ResearcherRequest, pk: int) -> dict[str, Any]:
    """Show what was read from this file's paper and its deck."""
    talk = correcting.editable(_paper_of(request, pk))
    return vars(talk.paper) | {"split": talk.split, "slides": talk.deck}


@api.put("documents/<int:pk>/reading/", takes=CorrectionInput, returns=DocumentSerializer)
def correct_reading(
    request: ResearcherRequest, pk: int, into: str, split: str, slides: list[dict[str, Any]], **paper: Any
) -> Document:
    """Correct a paper and its deck, and return the paper's file. The paper and its items get new ids."""
    deck = tuple(map(documents.AuthorSlide.from_dict, slides))
    talk = documents.Talk(documents.Paper.from_dict(paper | {"key": ""}), split, deck)
    return correcting.correct(_paper_of(request, pk), talk, into=into).documents.papers().get()


@api.get("documents/<int:pk>/file", streams=True)
def download_document(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    """Download an uploaded file as it was sent."""
    document = read_document(request, pk)
    return send_document(document, document.name)


@api.get("documents/<int:pk>/pictures/<str:name>", streams=True)
def download_picture(request: ResearcherRequest, pk: int, name: str) -> HttpResponseBase:
    """Download a paper's figure by its name, or a deck's page by its number."""
    return send_picture(get_object_or_404(read_document(request, pk).pictures, name=name.replace("\0", "")))


urlpatterns = api.urlpatterns()
