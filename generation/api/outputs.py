"""Uploading, browsing and exporting outputs."""

import json
from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText, TableInput
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.api import get_corpus
from d2s_eval.identifiers.names import find
from d2s_eval.web.downloads import attachment
from d2s_eval.web.pages import ResearcherRequest
from generation.api import uploads
from generation.api.systems import VersionSerializer
from generation.api.uploads import ChangesSerializer, QueuedUploadSerializer
from generation.exporting import output_records
from generation.models import Output

api = Routes("Outputs")


class UploadInput(TableInput):
    file = serializers.ListField(  # type: ignore[assignment]
        child=serializers.FileField(max_length=255, allow_empty_file=True),
        allow_empty=False,
        help_text="A table, JSON, line-aligned text, a deck, an image or a zip. Repeat it for several files.",
    )
    path = serializers.ListField(
        child=serializers.CharField(max_length=1000),
        default=list,
        help_text="Each file's place in its folder, such as ours/tupa.pptx. Give one for each file, or none.",
    )
    questions = serializers.FileField(
        required=False, max_length=255, help_text="The items' own questions, with their right answers."
    )
    source = serializers.FileField(  # type: ignore[assignment]
        source="source_file",
        required=False,
        max_length=255,
        help_text="The items' sources or prompts, or a zip of PDFs.",
    )
    reference = serializers.FileField(required=False, max_length=255, help_text="The items' references.")
    corpus = OptionalText(help_text="New or existing. The default is the file's name.")


class ImportInput(UploadInput):
    background = serializers.BooleanField(
        default=False,
        help_text="Answer 202 at once, and leave the import to a worker. Decks always go to one.",
    )


class PreviewItemSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    paper = serializers.CharField()
    title = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    reference = serializers.CharField()
    outputs = serializers.DictField(child=serializers.CharField())
    metadata = serializers.DictField(child=serializers.CharField())


class TableReadingSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField()
    used = serializers.DictField(child=serializers.CharField(), help_text="Each used column's role.")
    left_out = serializers.ListField(child=serializers.CharField())
    sentences = serializers.ListField(
        child=serializers.CharField(),
        help_text="The same in words, and how many outputs are empty or absent.",
    )


class UploadSerializer(serializers.Serializer[Any]):
    corpus = serializers.CharField()
    items = serializers.IntegerField()
    systems = serializers.ListField(child=serializers.CharField())
    reading = TableReadingSerializer()
    files = serializers.DictField(child=serializers.CharField(), help_text="What became of each file.")
    failures = serializers.ListField(
        child=serializers.CharField(), help_text="Each deck that was not found, or cannot be used."
    )
    changes = ChangesSerializer(allow_null=True, help_text="Null for a new corpus.")


class PreviewSerializer(UploadSerializer):
    encoding = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    mapping = serializers.DictField(help_text="Each role's column, and `system_columns` in a wide table.")
    problem = serializers.CharField(
        help_text="Why the table cannot be read with this mapping. Empty if it can."
    )
    first_items = PreviewItemSerializer(many=True)


class ImportSerializer(UploadSerializer):
    versions = VersionSerializer(many=True)
    replaced = serializers.IntegerField(help_text="Earlier outputs that the file has another text for.")
    kept = serializers.IntegerField(
        help_text="Earlier outputs that the file lacks, and the new versions keep."
    )
    upload = QueuedUploadSerializer(allow_null=True, help_text="With a 202: follow it for the final report.")


class OutputQuery(Input):
    system = serializers.CharField(required=False, source="version__system__name")
    paper = serializers.CharField(required=False, source="item__paper__key")
    item = serializers.CharField(required=False, source="item__key")


class OutputSerializer(serializers.ModelSerializer[Output]):
    paper = serializers.CharField(source="item.paper.key", allow_null=True)
    item = serializers.CharField(source="item.key")
    system = serializers.CharField(source="version.system")
    version = serializers.IntegerField(source="version.number")
    system_note = serializers.CharField(source="version.note")

    class Meta:
        model = Output
        fields = [
            "id",
            "paper",
            "item",
            "system",
            "version",
            "system_note",
            "writer",
            "text",
            "turns",
            "rendering",
            "provenance",
        ]


class OutputExportQuery(Input):
    system = serializers.CharField()
    corpus = OptionalText(help_text="Empty means all.")
    provenance = serializers.BooleanField(default=False, help_text="Add settings and retrieved passages.")


@api.post("uploads/preview/", takes=UploadInput, returns=PreviewSerializer)
def preview_upload(request: ResearcherRequest, **upload: Any) -> dict[str, Any]:
    """Show how files of outputs would be read. Nothing is stored.

    The roles of columns are item, system, text, paper, title, source and reference; they are guessed where
    not given. `systems=A,B` names the columns of a table that has one for each system.
    """
    from generation.api import uploading  # Imported here, since pandas is slow to load.

    return uploading.preview(request.user.workspace, **upload)


@api.post(
    "uploads/",
    takes=ImportInput,
    returns=ImportSerializer,
    status=HTTPStatus.CREATED,
    is_pending=lambda result: result["upload"] is not None,
)
def upload_outputs(request: ResearcherRequest, **upload: Any) -> dict[str, Any]:
    """Import files of outputs, which appear all at once. It takes the same fields as the preview.

    Texts are imported whole or not at all. Decks, posters and images go to a worker, and the status is 202.
    """
    from generation.api import uploading  # Imported here, since pandas is slow to load.

    return uploading.store(request.user.workspace, **upload)


@api.get("corpora/<slug:name>/outputs/", takes=OutputQuery, lists=OutputSerializer)
def list_outputs(request: ResearcherRequest, name: str, **filters: str) -> QuerySet[Output]:
    """List a corpus's outputs, from every version."""
    published = Output.objects.filter(version__system__workspace=request.user.workspace)
    outputs = published.filter(item__corpus=get_corpus(request, name), **filters).order_by("pk")
    return outputs.select_related("item__paper", "version__system").defer(
        "item__source", "item__paper__content"
    )


@api.get("outputs.jsonl", takes=OutputExportQuery, streams=True)
def export_outputs(
    request: ResearcherRequest, system: str, corpus: str, provenance: bool
) -> HttpResponseBase:
    """Export, as JSON Lines, the outputs of the system's current version in each corpus."""
    workspace = request.user.workspace
    corpora = [find(workspace.corpora.all(), corpus)] if corpus else list(workspace.corpora.all())
    records = output_records(find(workspace.systems.all(), system), corpora, provenance=provenance)
    return attachment(
        (f"{json.dumps(each)}\n".encode() for each in records), "outputs.jsonl", "application/jsonl"
    )


urlpatterns = [*api.urlpatterns(), *uploads.urlpatterns]
