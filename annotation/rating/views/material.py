"""What lies behind a round: its source, the paper's PDF and the pages of the author's deck."""

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from annotation import survey
from annotation.activity import record_reading
from annotation.rating.models import Round
from annotation.sql import find_rater
from annotation.views.public import get_rater, public, rater_page
from d2s_eval.corpus.files import send_document, send_picture
from d2s_eval.corpus.models import Document, DocumentQuerySet, Picture, Task
from d2s_eval.design.protocol import Design


@public
def source(request: HttpRequest, code: str, number: int) -> HttpResponse:
    rater = get_rater(code)
    if not survey.is_at_work(rater):
        raise Http404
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


def _documents(code: str, number: int) -> DocumentQuerySet:
    """Find the documents of one of a rater's rounds. They are served only while the rater is at work."""
    rater = find_rater(code)
    if not rater or not survey.is_at_work(rater):
        raise Http404
    record_reading(rater)
    has_paper = Q(item__in_deck=True) | Q(item__task=Task.SUMMARY)
    rounds = Round.objects.filter(has_paper, place=rater.place_id, number=number)
    return Document.objects.filter(paper__in=rounds.values("item__paper"))
