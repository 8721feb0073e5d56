"""What a round's page fetches: its outputs' pictures, its source, the paper's PDF and the author's deck."""

from typing import cast, get_args

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django.views.decorators.cache import never_cache

from annotation import survey
from annotation.activity import record_reading
from annotation.models import Rater
from annotation.rating.blinding import hides_source
from annotation.rating.models import Round
from annotation.rating.rounds import round_at
from annotation.views.public import get_rater, public, rater_page
from d2s_eval.corpus.files import KEPT_SECONDS, send_document, send_picture
from d2s_eval.corpus.models import Document, DocumentQuerySet, PageSize, Picture, Task
from d2s_eval.design.protocol import Design


@public
def source(request: HttpRequest, code: str, number: int) -> HttpResponse:
    rater = _reader(code)
    item = get_object_or_404(Round, place=rater.place_id, number=number).item
    paper = item.paper.document if item.paper and item.paper.content else None
    display = rater.plan.design_as(Design).display
    return rater_page("rating/source.html", rater, paper=paper, source=item.source, display=display)


@login_not_required
@never_cache
def pdf(request: HttpRequest, code: str, number: int) -> HttpResponseBase:
    document = get_object_or_404(_documents(code, number).papers(), name__iendswith=".pdf")
    return send_document(document, "paper.pdf")  # Its own name was not chosen for raters' eyes.


@login_not_required
def page(request: HttpRequest, code: str, number: int, page: int) -> HttpResponseBase:
    return send_picture(get_object_or_404(Picture, document__in=_documents(code, number).decks(), name=page))


@login_not_required
def round_page(
    request: HttpRequest, code: str, step: str, position: int, page: int, size: str
) -> HttpResponse:
    """Send a picture of the round that the rater is doing. A date or an ETag would tell one system's from another's."""
    rater = get_rater(code)
    if not (survey.is_at_work(rater) and step == survey.step_key(rater) and size in get_args(PageSize)):
        raise Http404
    if isinstance(number := survey.current_step(rater), str) or not isinstance(rater.plan.design, Design):
        raise Http404
    found = get_object_or_404(round_at(rater, number).pages(position), number=page)
    response = HttpResponse(found.read(cast(PageSize, size)), content_type="image/webp")
    patch_cache_control(response, private=True, max_age=KEPT_SECONDS)
    return response


def _reader(code: str) -> Rater:
    """Find a rater who may read sources: one who is at work, and is not being tested on them."""
    rater = get_rater(code)
    design = rater.plan.design
    if not (survey.is_at_work(rater) and isinstance(design, Design)) or hides_source(design):
        raise Http404
    return rater


def _documents(code: str, number: int) -> DocumentQuerySet:
    """Find the documents of one of a rater's rounds. They are served only while the rater is at work."""
    rater = _reader(code)
    record_reading(rater)
    has_paper = Q(item__in_deck=True) | Q(item__task=Task.SUMMARY)
    rounds = Round.objects.filter(has_paper, place=rater.place_id, number=number)
    return Document.objects.filter(paper__in=rounds.values("item__paper"))
