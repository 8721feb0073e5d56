"""The pages for a wrong address and for a fault of ours, which raters get in their study's language."""

from contextlib import suppress
from http import HTTPStatus

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from annotation.models import Link
from annotation.sql import find_rater
from d2s_eval.languages import Language
from d2s_eval.speaking import browser_language, page_language, speaking
from d2s_eval.web.addresses import RATERS_PATHS


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error_page(request, HTTPStatus.NOT_FOUND)


def server_error(request: HttpRequest) -> HttpResponse:
    return _error_page(request, HTTPStatus.INTERNAL_SERVER_ERROR)


def _error_page(request: HttpRequest, status: HTTPStatus) -> HttpResponse:
    language = _study_language(request) or browser_language(request)
    context = {"is_raters": request.path.startswith(RATERS_PATHS), **page_language(language)}
    with speaking(language):
        return HttpResponse(render_to_string(f"{status.value}.html", context), status=status)


def _study_language(request: HttpRequest) -> Language | None:
    if not (request.path.startswith(RATERS_PATHS) and request.resolver_match):
        return None
    code = request.resolver_match.kwargs["code"]
    with suppress(Error):  # The database may be the fault.
        if rater := find_rater(code):
            return rater.plan.design.language
        if link := Link.objects.filter(code=code).first():
            return link.study.design.language
    return None
