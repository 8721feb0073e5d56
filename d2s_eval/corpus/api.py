from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.models import Corpus, Item, Paper, Task
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Corpora")


class CorpusSerializer(serializers.ModelSerializer[Corpus]):
    items = serializers.IntegerField(source="item_count")

    class Meta:
        model = Corpus
        fields = ["name", "items"]


class PaperSerializer(serializers.ModelSerializer[Paper]):
    class Meta:
        model = Paper
        fields = ["id", "key", "title", "split"]


class PaperDetailSerializer(PaperSerializer):
    class Meta(PaperSerializer.Meta):
        fields = [*PaperSerializer.Meta.fields, "content"]


class ItemQuery(Input):
    paper = OptionalText(help_text="Only the items of the paper with this key.")
    task = serializers.ChoiceField(Task.choices, default=Task.SLIDE)


class ItemSerializer(serializers.ModelSerializer[Item]):
    paper = serializers.CharField(source="paper.key", allow_null=True)

    class Meta:
        model = Item
        fields = ["id", "paper", "key", "task", "title", "reference"]


class ItemDetailSerializer(ItemSerializer):
    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "source", "source_rendering", "pages", "figures", "metadata"]


def get_corpus(request: ResearcherRequest, name: str) -> Corpus:
    return get_object_or_404(request.user.workspace.corpora, name=name)


@api.get("corpora/", lists=CorpusSerializer)
def list_corpora(request: ResearcherRequest) -> QuerySet[Any]:
    return request.user.workspace.corpora.counted()


@api.get("corpora/<slug:name>/", returns=CorpusSerializer)
def read_corpus(request: ResearcherRequest, name: str) -> Any:
    return get_object_or_404(list_corpora(request), name=name)


@api.get("corpora/<slug:name>/papers/", lists=PaperSerializer)
def list_papers(request: ResearcherRequest, name: str) -> QuerySet[Paper]:
    return get_corpus(request, name).papers.defer("content")


@api.get("papers/<int:pk>/", returns=PaperDetailSerializer)
def read_paper(request: ResearcherRequest, pk: int) -> Paper:
    return get_object_or_404(Paper, pk=pk, corpus__workspace=request.user.workspace)


@api.get("corpora/<slug:name>/items/", takes=ItemQuery, lists=ItemSerializer)
def list_items(request: ResearcherRequest, name: str, paper: str, task: str) -> QuerySet[Item]:
    items = (
        get_corpus(request, name)
        .items.filter(task=task)
        .select_related("paper")
        .defer("source", "paper__content")
    )
    return items.filter(paper__key=paper) if paper else items


@api.get("items/<int:pk>/", returns=ItemDetailSerializer)
def read_item(request: ResearcherRequest, pk: int) -> Item:
    return get_object_or_404(Item, pk=pk, corpus__workspace=request.user.workspace)


urlpatterns = api.urlpatterns()
