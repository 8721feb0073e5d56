"""The pages on which a researcher makes and edits decks."""

from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBadRequest, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from d2s_eval.corpus.storing import papers_of
from d2s_eval.engine.presenting.slides import MAX_BULLET, MAX_TITLE, one_line
from d2s_eval.errors import USER_ERRORS
from d2s_eval.readers.documents import Figure
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, errors_on, page_of, posted, posted_value
from generation.decks import editing
from generation.decks.downloading import download_deck
from generation.decks.editing import Wording, decks_of
from generation.decks.forms import NewDeckForm
from generation.decks.models import Slide
from generation.decks.systems import system_names

FIGURES_IN_VIEW = 3

Choices = list[tuple[Figure, int | None]]  # Each figure comes with the id of its picture.


def index(request: ResearcherRequest) -> HttpResponse:
    counted = decks_of(request.user.workspace).annotate(
        slide_count=Count("slides", filter=Q(slides__is_deleted=False))
    )
    page = page_of(request, counted.defer("paper__content").order_by("-pk"))
    return render(request, "decks/index.html", {"page": page})


def choose_paper(request: ResearcherRequest) -> HttpResponse:
    sought = one_line(request.GET.get("q", ""))[:MAX_TITLE]
    papers = papers_of(request.user.workspace).filter(Q(title__icontains=sought) | Q(key__icontains=sought))
    page = page_of(request, papers.select_related("corpus").defer("content").order_by("-pk"))
    return render(request, "decks/papers.html", {"page": page, "sought": sought})


def new(request: ResearcherRequest, pk: int) -> HttpResponse:
    from d2s_eval.readers.titles import titles_in  # It loads the readers of papers.

    paper = get_object_or_404(papers_of(request.user.workspace), pk=pk)
    outline = "\n".join(editing.proposed_titles(paper.document))
    form = NewDeckForm(request.user.workspace, initial={"titles": outline}, **posted(request))
    if form.is_valid():
        with errors_on(form, "titles"):
            titles = titles_in(form.cleaned_data.pop("titles").splitlines())
            return redirect(editing.create_deck(paper, titles, **form.cleaned_data))
    return render(request, "decks/new.html", {"paper": paper, "form": form})


@never_cache
def editor(request: ResearcherRequest, pk: int) -> HttpResponse:
    deck = get_object_or_404(decks_of(request.user.workspace), pk=pk)
    jobs = list(deck.jobs)  # Read before the slides, or a job could end unnoticed between the two queries.
    slides = list(deck.slides.select_related("job", "version__system"))
    figures = deck.paper.document.figures
    pictures = dict(deck.paper.figure_pictures().values_list("name", "pk"))
    context = {
        "deck": deck,
        "jobs": jobs,
        "systems": system_names(request.user.workspace),
        "slides": [(each, *_choices(each, figures, pictures)) for each in slides if not each.is_deleted],
        "deleted": [each for each in slides if each.is_deleted and (each.title or each.content)],
        "limits": {"title": MAX_TITLE, "bullet": MAX_BULLET},
    }
    return render(request, "decks/editor.html", context)


def _choices(slide: Slide, figures: tuple[Figure, ...], pictures: dict[str, int]) -> tuple[Choices, Choices]:
    """Rank the figures, and split them into those in view (the best few and the chosen one) and the rest."""
    ranks = {name: rank for rank, name in enumerate(slide.ranking)}
    best: Choices = []
    rest: Choices = []
    for figure in sorted(figures, key=lambda figure: ranks.get(figure.name, 0)):
        in_view = len(best) < FIGURES_IN_VIEW or figure.name == slide.figure
        (best if in_view else rest).append((figure, pictures.get(figure.name)))
    return best, rest


@require_POST
def change(request: ResearcherRequest, pk: int) -> HttpResponse:
    """Apply one change from the editor's script, which then redraws from the page that we redirect to."""
    deck = get_object_or_404(decks_of(request.user.workspace), pk=pk)
    try:
        with transaction.atomic():
            if "slide" in request.POST:
                _change_slide(request, get_object_or_404(deck.slides, pk=posted_value(request, "slide", int)))
            elif request.POST.get("do") == "add":
                editing.add_slide(deck)
            else:
                editing.start_writing(deck, posted_value(request, "system", str))
    except USER_ERRORS as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    return redirect(deck)


def _change_slide(request: ResearcherRequest, slide: Slide) -> None:
    match request.POST.get("do"):
        case "edit":
            editing.edit_slide(slide, _wording(request.POST), _wording(request.POST, "seen-"))
        case "write":
            editing.start_writing(slide.deck, posted_value(request, "system", str), [slide.pk])
        case "add":
            editing.add_slide(slide.deck, position=slide.position + 1)
        case "delete":
            editing.delete_slide(slide)
        case "up" | "down" | "restore" as move:
            editing.move_slide(slide, slide.position + {"up": -1, "down": 1, "restore": 0}[move])


def _wording(sent: QueryDict, prefix: str = "") -> Wording:
    return Wording(
        sent.get(f"{prefix}title", ""), sent.getlist(f"{prefix}bullet"), sent.get(f"{prefix}figure", "")
    )


def download(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    deck = get_object_or_404(decks_of(request.user.workspace), pk=pk)
    with errors_as_messages(request):
        return download_deck(deck, request.FILES.get("file"))
    return redirect(deck)


@require_POST
def delete(request: ResearcherRequest, pk: int) -> HttpResponse:
    editing.delete_deck(get_object_or_404(decks_of(request.user.workspace), pk=pk))
    return redirect("decks")
