"""Writers' pages. As for raters, the code in the URL is the only credential."""

from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.authoring import writing
from annotation.authoring.blinding import desk_of, reading_for
from annotation.authoring.forms import MAX_TEXT, DraftForm, FinishForm
from annotation.authoring.models import Writer
from annotation.views.public import public


@public
def overview(request: HttpRequest, code: str) -> HttpResponse:
    writer = _writer(code)
    if writer.is_revoked:
        return _page("revoked", status=HTTPStatus.GONE)
    desk = desk_of(writer)
    return _page("overview", desk=desk, following=desk.unfinished_after(0))


@public
def sheet(request: HttpRequest, code: str, number: int) -> HttpResponse:
    """One item: the source beside the editor or, once it is finished, beside what was written."""
    opened_at = timezone.now()  # Before the draft is read, so that a save in between counts as later.
    writer = _writer(code)
    if writer.is_revoked:
        return _page("revoked", status=HTTPStatus.GONE)
    item_id = _item_id(writer, number)
    form = FinishForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and writing.finish(
        writer, item_id, form.cleaned_data["text"], form.cleaned_data["opened_at"]
    ):
        return HttpResponseRedirect(request.path)
    if form.is_bound and _save(request, writer, item_id) == HTTPStatus.CONFLICT:
        return HttpResponseRedirect(f"{request.path}?sent")

    desk = desk_of(writer)
    return _page(
        "sheet",
        desk=desk,
        prompt=desk.prompts[number - 1],
        following=desk.unfinished_after(number),
        reading=reading_for(item_id),
        errors=form.errors,
        text=request.POST.get("text", "") if form.is_bound else desk.prompts[number - 1].text,
        opened_at=(timezone.now() if form.is_bound else opened_at).isoformat(),
        max_length=MAX_TEXT,
        was_overtaken="sent" in request.GET,
    )


@public
@require_POST
def draft(request: HttpRequest, code: str, number: int) -> HttpResponse:
    writer = _writer(code)
    if writer.is_revoked:
        return HttpResponse(status=HTTPStatus.CONFLICT)
    return HttpResponse(status=_save(request, writer, _item_id(writer, number)))


def _writer(code: str) -> Writer:
    return get_object_or_404(Writer.objects.select_related("task"), code=code)


def _item_id(writer: Writer, number: int) -> int:
    ids = list(writer.task.items.values_list("pk", flat=True))
    if not 1 <= number <= len(ids):
        raise Http404
    return ids[number - 1]


def _save(request: HttpRequest, writer: Writer, item_id: int) -> HTTPStatus:
    """The status that tells the page's script whether the draft is saved, overtaken or not valid."""
    form = DraftForm(request.POST)
    if not form.is_valid():
        return HTTPStatus.BAD_REQUEST
    is_saved = writing.save_draft(writer, item_id, **form.cleaned_data)
    return HTTPStatus.NO_CONTENT if is_saved else HTTPStatus.CONFLICT


def _page(name: str, status: HTTPStatus = HTTPStatus.OK, **context: Any) -> HttpResponse:
    """Templates get plain values, and never a row or the request."""
    return HttpResponse(render_to_string(f"authoring/{name}.html", context), status=status)
