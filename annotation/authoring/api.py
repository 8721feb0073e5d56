"""The API for writing tasks and their writers."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.authoring import commissioning
from annotation.authoring.models import Writer, WritingTask
from d2s_eval.api.fields import LinkField
from d2s_eval.api.inputs import Input, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.identifiers.names import find
from d2s_eval.web.pages import ResearcherRequest
from generation.versions import EXPERTS

api = Routes("Authoring")


class TaskInput(Input):
    corpus = serializers.CharField()
    system = serializers.CharField(default=EXPERTS, max_length=50)
    papers = Texts(default=list, help_text="The papers' keys. Empty means all.")
    items = Texts(default=list, help_text="Each as ITEM or PAPER/ITEM. Empty means all.")
    instructions = serializers.CharField(
        default=commissioning.INSTRUCTIONS, allow_blank=True, max_length=commissioning.MAX_INSTRUCTIONS
    )


class TaskSerializer(serializers.ModelSerializer[WritingTask]):
    corpus = serializers.CharField()
    system = serializers.CharField(source="version.system")
    items = serializers.IntegerField(source="item_count")
    writers = serializers.IntegerField(source="writer_count")

    class Meta:
        model = WritingTask
        fields = ["id", "corpus", "system", "items", "writers", "instructions", "created_at"]


class NamesInput(Input):
    names = Texts(help_text="The writers' names, to which their outputs are credited.")


class WriterSerializer(serializers.ModelSerializer[Writer]):
    url = LinkField(source="get_absolute_url", help_text="The writer's personal link.")
    finished = serializers.IntegerField()
    started = serializers.IntegerField(help_text="How many items have a draft that is not finished.")
    seen_at = serializers.DateTimeField(allow_null=True)

    class Meta:
        model = Writer
        fields = ["id", "name", "url", "is_revoked", "finished", "started", "seen_at"]


class WritersSerializer(serializers.Serializer[Any]):
    writers = WriterSerializer(many=True, source="*")


@api.get("authoring/", lists=TaskSerializer)
def list_authoring_tasks(request: ResearcherRequest) -> QuerySet[WritingTask]:
    return commissioning.tasks_of(request.user.workspace)


@api.post("authoring/", takes=TaskInput, returns=TaskSerializer, status=HTTPStatus.CREATED)
def create_authoring_task(request: ResearcherRequest, corpus: str, **choices: Any) -> WritingTask:
    task = commissioning.create_task(find(request.user.workspace.corpora.all(), corpus), **choices)
    return read_authoring_task(request, task.pk)


@api.get("authoring/<int:pk>/", returns=TaskSerializer)
def read_authoring_task(request: ResearcherRequest, pk: int) -> WritingTask:
    return commissioning.get_task(request.user.workspace, pk)


@api.delete("authoring/<int:pk>/")
def delete_authoring_task(request: ResearcherRequest, pk: int) -> None:
    """Delete a task and its links. This is refused once anyone has written for the task."""
    commissioning.delete_task(read_authoring_task(request, pk))


@api.get("authoring/<int:pk>/writers/", lists=WriterSerializer)
def list_writers(request: ResearcherRequest, pk: int) -> QuerySet[Writer]:
    return commissioning.writers_of(read_authoring_task(request, pk))


@api.post(
    "authoring/<int:pk>/writers/", takes=NamesInput, returns=WritersSerializer, status=HTTPStatus.CREATED
)
def add_writers(request: ResearcherRequest, pk: int, names: list[str]) -> QuerySet[Writer]:
    added = commissioning.add_writers(read_authoring_task(request, pk), names)
    return list_writers(request, pk).filter(pk__in=[writer.pk for writer in added])


@api.post("authoring/<int:pk>/writers/<int:writer_id>/revoke/", returns=WriterSerializer)
def revoke_writer_link(request: ResearcherRequest, pk: int, writer_id: int) -> Writer:
    """Stop a writer's link from working. What they have written is kept."""
    commissioning.revoke_link(writer := get_object_or_404(list_writers(request, pk), pk=writer_id))
    return writer


@api.post("authoring/<int:pk>/writers/<int:writer_id>/renew/", returns=WriterSerializer)
def renew_writer_link(request: ResearcherRequest, pk: int, writer_id: int) -> Writer:
    """Give a writer a new link to the same drafts. The old link stops working."""
    commissioning.renew_link(writer := get_object_or_404(list_writers(request, pk), pk=writer_id))
    return writer


urlpatterns = api.urlpatterns()
