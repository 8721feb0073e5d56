"""The API for making, editing and downloading decks."""

from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.storing import papers_of
from d2s_eval.engine.presenting.slides import MAX_BULLETS, MAX_SLIDES, Bullet
from d2s_eval.errors import Refusal
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest
from generation.decks import downloading, editing
from generation.decks.editing import decks_of
from generation.decks.models import Deck, Slide
from generation.decks.systems import DEFAULT_SYSTEM

api = Routes("Making slides")


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**63 - 1, **options)


class OutlineSerializer(serializers.Serializer[Any]):
    titles = serializers.ListField(child=serializers.CharField(), source="*")


class BulletSerializer(serializers.Serializer[Bullet]):
    text = serializers.CharField()
    evidence = serializers.CharField(
        help_text="The sentence of the paper behind the bullet. It may be empty."
    )
    heading = serializers.CharField(help_text="The heading of the evidence's section.")
    is_closest = serializers.BooleanField(help_text="The evidence is only the sentence closest to the text.")
    is_edited = serializers.BooleanField(help_text="A person wrote the bullet, so no new draft replaces it.")


class DeckSlideSerializer(serializers.ModelSerializer[Slide]):
    bullets = BulletSerializer(many=True)
    ranking = serializers.ListField(
        child=serializers.CharField(), help_text="The paper's figures, best first."
    )
    drafted_by = serializers.CharField(source="version", allow_null=True)

    class Meta:
        model = Slide
        fields = ["id", "position", "title", "bullets", "figure", "ranking", "drafted_by"]


class DeckSerializer(serializers.ModelSerializer[Deck]):
    title = serializers.CharField(source="paper")

    class Meta:
        model = Deck
        fields = ["id", "paper", "title", "byline", "system", "created_at"]


class DeckDetailSerializer(DeckSerializer):
    jobs = JobSerializer(many=True, help_text="The jobs that are still to write a slide, or that failed to.")
    slides = serializers.SerializerMethodField()

    class Meta(DeckSerializer.Meta):
        fields = [*DeckSerializer.Meta.fields, "jobs", "slides"]

    @extend_schema_field(DeckSlideSerializer(many=True))
    def get_slides(self, deck: Deck) -> Any:
        return DeckSlideSerializer(deck.slides.shown().select_related("version__system"), many=True).data


class DeckInput(Input):
    paper = Id(help_text="The id of a paper.")
    titles = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default, the proposed outline."
    )
    system = serializers.CharField(max_length=100, default=DEFAULT_SYSTEM)
    byline = OptionalText(help_text="The text under the title on the first slide.")


class DraftingInput(Input):
    system = OptionalText(max_length=100, help_text="By default, the system that this deck last used.")
    slides = serializers.ListField(child=Id(), default=list, help_text="The slides' ids. By default, all.")


class PositionInput(Input):
    position = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SLIDES,
        default=MAX_SLIDES,
        help_text="Counted from 1. By default, the end.",
    )


class NewSlideInput(PositionInput):
    title = OptionalText()


class WordingInput(Input):
    title = serializers.CharField(allow_blank=True)
    bullets = serializers.ListField(
        child=serializers.CharField(allow_blank=True), max_length=10 * MAX_BULLETS
    )
    figure = serializers.CharField(allow_blank=True, help_text="A figure's name. Empty means no figure.")


class SlideEditInput(WordingInput):
    seen = WordingInput(
        required=False, help_text="The slide as you read it. Changes made since then are kept."
    )


class TemplateInput(Input):
    file = serializers.FileField(max_length=255, help_text="A .pptx or .potx template.")


@api.get("papers/<int:pk>/outline/", returns=OutlineSerializer)
def propose_outline(request: ResearcherRequest, pk: int) -> list[str]:
    return editing.proposed_titles(get_object_or_404(papers_of(request.user.workspace), pk=pk).document)


@api.get("decks/", lists=DeckSerializer)
def list_decks(request: ResearcherRequest) -> QuerySet[Deck]:
    return decks_of(request.user.workspace).defer("paper__content")


@api.post("decks/", takes=DeckInput, returns=DeckDetailSerializer, status=HTTPStatus.ACCEPTED)
def create_deck(
    request: ResearcherRequest, paper: int, titles: list[str] | None = None, **options: str
) -> Deck:
    """Start a deck. Its slides get their bullets and figures when its job is done."""
    if not (found := papers_of(request.user.workspace).filter(pk=paper).first()):
        raise Refusal(f"There is no whole paper with the id {paper}.")
    outline = editing.proposed_titles(found.document) if titles is None else titles
    return read_deck(request, editing.create_deck(found, outline, **options).pk)


@api.get("decks/<int:pk>/", returns=DeckDetailSerializer)
def read_deck(request: ResearcherRequest, pk: int) -> Deck:
    return get_object_or_404(decks_of(request.user.workspace), pk=pk)


@api.delete("decks/<int:pk>/")
def delete_deck(request: ResearcherRequest, pk: int) -> None:
    editing.delete_deck(read_deck(request, pk))


@api.post("decks/<int:pk>/write/", takes=DraftingInput, returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def draft_slides(request: ResearcherRequest, pk: int, system: str, slides: list[int]) -> Job:
    """Draft slides again. Whatever a person wrote, deleted or chose stays as it is."""
    deck = read_deck(request, pk)
    return editing.start_writing(deck, system or deck.system, slides)


@api.get("decks/<int:pk>/deck.pptx", streams=True)
def download_deck(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    return downloading.download_deck(read_deck(request, pk))


@api.post("decks/<int:pk>/deck.pptx", takes=TemplateInput, streams=True)
def download_deck_in_a_template(
    request: ResearcherRequest, pk: int, file: UploadedFile[bytes]
) -> HttpResponseBase:
    return downloading.download_deck(read_deck(request, pk), file)


@api.post(
    "decks/<int:pk>/slides/", takes=NewSlideInput, returns=DeckSlideSerializer, status=HTTPStatus.CREATED
)
def add_slide(request: ResearcherRequest, pk: int, title: str, position: int) -> Slide:
    """Add a slide. It has no bullets until it is edited or drafted."""
    return editing.add_slide(read_deck(request, pk), title, position)


@api.put("decks/<int:pk>/slides/<int:slide>/", takes=SlideEditInput, returns=DeckSlideSerializer)
def edit_slide(request: ResearcherRequest, pk: int, slide: int, seen: Any = None, **mine: Any) -> Slide:
    found = _slide(request, pk, slide)
    editing.edit_slide(found, editing.Wording(**mine), editing.Wording(**seen) if seen else None)
    return found


@api.delete("decks/<int:pk>/slides/<int:slide>/")
def delete_slide(request: ResearcherRequest, pk: int, slide: int) -> None:
    """Delete a slide. Editing or moving the slide restores it."""
    editing.delete_slide(_slide(request, pk, slide))


@api.post("decks/<int:pk>/slides/<int:slide>/move/", takes=PositionInput, returns=DeckSlideSerializer)
def move_slide(request: ResearcherRequest, pk: int, slide: int, position: int) -> Slide:
    editing.move_slide(found := _slide(request, pk, slide), position)
    return found


def _slide(request: ResearcherRequest, deck: int, pk: int) -> Slide:
    return get_object_or_404(read_deck(request, deck).slides, pk=pk)


urlpatterns = api.urlpatterns()
