"""Writers' pages. As for raters, the code in the URL is the only credential."""

from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.authoring import writing
from annotation.authoring.blinding import desk_of, reading_for
from annotation.authoring.forms import MAX_TEXT, DraftForm, FinishForm
from annotation.authoring.models import Writer
from annotation.drafts import read_reports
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
    """Show one item's source beside the editor, or beside the finished text."""
    opened_at = timezone.now()  # Taken before the draft is read, so that a save in between counts as later.
    writer = _writer(code)
    if writer.is_revoked:
        return _page("revoked", status=HTTPStatus.GONE)
    item_id = _item_id(writer, number)
    if key := request.POST.get("use") or request.POST.get("discard"):
        writing.settle(writer, item_id, key, use="use" in request.POST)
        return HttpResponseRedirect(request.path)
    form = FinishForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        is_taken = writing.finish(writer, item_id, form.cleaned_data["text"], form.cleaned_data["opened_at"])
        return HttpResponseRedirect(request.path if is_taken else f"{request.path}?sent")
    if form.is_bound and _save(request, writer, item_id).status_code == HTTPStatus.CONFLICT:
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
    return _save(request, writer, _item_id(writer, number))


def _writer(code: str) -> Writer:
    return get_object_or_404(Writer.objects.select_related("task"), code=code)


def _item_id(writer: Writer, number: int) -> int:
    ids = list(writer.task.items.values_list("pk", flat=True))
    if not 1 <= number <= len(ids):
        raise Http404
    return ids[number - 1]


def _save(request: HttpRequest, writer: Writer, item_id: int) -> HttpResponse:
    """Save a page's text, or answer 409 if the page is out of date. A script gets its new `opened_at`."""
    form = DraftForm(request.POST)
    if not form.is_valid():
        return HttpResponse(status=HTTPStatus.BAD_REQUEST)
    text, opened_at = form.cleaned_data["text"], form.cleaned_data["opened_at"]
    is_scripted = "changes" in request.POST
    change = read_reports(request.POST["changes"]).get("text") if is_scripted else None
    if is_scripted and not change:
        is_behind = writing.is_behind(writer, item_id, opened_at)
        return HttpResponse(status=HTTPStatus.CONFLICT) if is_behind else JsonResponse({})
    if not (saved_at := writing.save_draft(writer, item_id, text, opened_at, change.order if change else 0)):
        return HttpResponse(status=HTTPStatus.CONFLICT)
    if is_scripted:
        return JsonResponse({"text": {"text": text, "opened_at": saved_at.isoformat()}})
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def _page(name: str, status: HTTPStatus = HTTPStatus.OK, **context: Any) -> HttpResponse:
    """Render a writer's page from plain values, so that no template can reach a row or the request."""
    return HttpResponse(render_to_string(f"authoring/{name}.html", context), status=status)
