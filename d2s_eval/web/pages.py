"""What researchers' pages have in common."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.forms import BaseForm, CharField, IntegerField
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from d2s_eval.accounts.models import User
from d2s_eval.errors import USER_ERRORS, Refusal
from d2s_eval.readers.limits import MAX_BYTES

PAGE_SIZE = 50
# For each link of the main navigation, how the addresses of the pages under it start.
SECTIONS = {
    "studies": ("/studies/", "/new-study/"),
    "corpora": ("/corpora/", "/upload/", "/items/", "/papers/", "/documents/", "/authoring/"),
    "systems": ("/systems/",),
    "decks": ("/slides/",),
    "projects": ("/labelling/", "/filter/", "/training-sets/"),
    "analyse": ("/analyses/", "/power/"),
    "account": ("/account/",),
}


class ResearcherRequest(HttpRequest):
    """A request that has passed the middleware that requires a sign-in."""

    user: User


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def section(request: HttpRequest) -> dict[str, str]:
    """Tell templates which link of the main navigation the page is under."""
    names = (name for name, starts in SECTIONS.items() if request.path.startswith(starts))
    return {"nav_section": next(names, "")}


def posted(request: HttpRequest) -> dict[str, Any]:
    """Return a form's arguments: bound on a POST, even an empty one, and unbound otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def posted_value(request: HttpRequest, name: str, kind: type[int] | type[str]) -> Any:
    """Validate and return the one value that a button sends."""
    field = IntegerField(min_value=0, max_value=2**63 - 1) if kind is int else CharField(max_length=500)
    try:
        return field.clean(request.POST.get(name))
    except ValidationError as error:
        raise Refusal(f"{name.capitalize()}: {error.messages[0]}") from None


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a refusal beside the field that caused it."""
    try:
        yield
    except USER_ERRORS as error:
        form.add_error(field, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a refusal at the top of the next page, for a button that has no form around it."""
    try:
        yield
    except USER_ERRORS as error:
        messages.error(request, str(error))


def redirect_back(request: HttpRequest, fallback: str) -> HttpResponse:
    """Return to the page that a button was on, or to `fallback` if the browser does not say which that was."""
    page = request.headers.get("Referer", "")
    return redirect(page if url_has_allowed_host_and_scheme(page, request.get_host()) else fallback)


def uploaded_bytes(file: UploadedFile[bytes]) -> bytes:
    """Read up to one byte more than a reader takes, so that it can refuse a larger file unread."""
    return bytes(file.read(MAX_BYTES + 1))


def page_of(request: HttpRequest, rows: QuerySet[Model, Any] | list[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def data_url(svg: str | bytes) -> str:
    content = svg.encode() if isinstance(svg, str) else svg
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
