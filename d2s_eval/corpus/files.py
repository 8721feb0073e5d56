"""Sending stored files to a browser. Whoever calls these has checked that the visitor may see them."""

import io

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import PAGE_SIZES, Document, Page, PageSize, Picture

KEPT_SECONDS = 3600


def send_document(document: Document, name: str) -> FileResponse:
    """Send an uploaded file. Only a PDF that has been read opens in the browser; any other file is saved."""
    if not document.file:
        raise Http404
    content_type = "application/pdf" if document.is_pdf else "application/octet-stream"
    content = io.BytesIO(document.read())
    return FileResponse(content, content_type=content_type, as_attachment=not document.is_pdf, filename=name)


def send_picture(picture: Picture) -> FileResponse:
    return _send_image(picture.read())


def send_page(workspace: Workspace, rendering: int, number: int, size: PageSize) -> FileResponse:
    """Send a researcher a page of one of their workspace's decks or sources."""
    if size not in PAGE_SIZES:
        raise Http404
    page = get_object_or_404(Page, rendering=rendering, number=number, rendering__corpus__workspace=workspace)
    return _send_image(page.read(size))


def _send_image(content: bytes) -> FileResponse:
    content_type = "image/png" if content.startswith(b"\x89PNG") else "image/webp"
    response = FileResponse(io.BytesIO(content), content_type=content_type)
    patch_cache_control(response, private=True, max_age=KEPT_SECONDS)
    return response
