"""Middleware that turns away guessing and oversized requests early. Addresses are kept in memory only."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from axes.helpers import get_client_ip_address
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string

from d2s_eval.languages import current_language, gettext
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.speaking import browser_language, page_language, speaking

MISSES_A_MINUTE = 60
SECONDS_A_TRY = 0.25
MAX_UPLOAD = MAX_BYTES + 1_000_000  # Room for the form around the file.
MISSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)

Handler = Callable[[HttpRequest], HttpResponseBase]


class ThrottleGuessing:
    """Middleware that slows an address which keeps presenting wrong codes, without shutting out its neighbours.

    Past the limit, a code that has worked passes at once, and all others wait their turn, one at a time. So a
    classroom behind that address carries on and can still join, while guesses are held to a few a second.
    """

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        self.minute, self.misses = 0, Counter[str]()
        self.good: set[str] = set()
        self.turn = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        secret = _secret(request)
        if secret and _was_accepted(request, response):
            if len(self.good) > 100_000:
                self.good.clear()
            self.good.add(secret)
        elif secret and secret not in self.good and response.status_code in MISSES:
            self.misses[_address(request)] += 1
            if self.is_guessing(request):
                return _slow_down(request)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if (minute := int(time.monotonic() // 60)) != self.minute:
            self.minute, self.misses = minute, Counter()
        secret = _secret(request)
        if not secret or secret in self.good or not self.is_guessing(request):
            return None
        if not self.turn.acquire(blocking=False):
            return _slow_down(request)
        time.sleep(SECONDS_A_TRY)
        self.turn.release()
        return None

    def is_guessing(self, request: HttpRequest) -> bool:
        return bool(self.misses) and self.misses[_address(request)] > MISSES_A_MINUTE


def limit_size(get_response: Handler) -> Handler:
    """Refuse a request by its stated length, before anything is read. Only researchers send files."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH", "")
        size, limit = int(length) if length.isdecimal() else 0, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        # The API checks its token before it reads a body.
        if size > limit and (is_api(request) or request.user.is_authenticated):
            limit = MAX_UPLOAD
        if size <= limit:
            return get_response(request)
        with speaking(browser_language(request)):
            text = gettext("This request has {size} MB, and the limit is {limit} MB.").format(
                size=f"{size / 1e6:,.0f}", limit=min(limit, MAX_BYTES) // 10**6
            )
            return refusal(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, gettext("That is too large"), text)

    return middleware


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _secret(request: HttpRequest) -> str:
    if is_api(request):
        return request.headers.get("Authorization", "")
    return str(request.resolver_match.kwargs.get("code", "")) if request.resolver_match else ""


def _was_accepted(request: HttpRequest, response: HttpResponseBase) -> bool:
    """Tell whether the secret was right. A page may ignore a token, so only the API can vouch for one."""
    if is_api(request):
        return getattr(request, "auth", None) is not None
    return response.status_code < HTTPStatus.BAD_REQUEST


def _address(request: HttpRequest) -> str:
    return str(get_client_ip_address(request))


def _slow_down(request: HttpRequest) -> HttpResponse:
    with speaking(browser_language(request)):
        text = gettext(
            "Many wrong links have come from your network. Check that you have the whole link, and try again."
        )
        response = refusal(
            request, HTTPStatus.TOO_MANY_REQUESTS, gettext("Please try again in a moment"), text
        )
    response["Retry-After"] = "5"
    return response


def refusal(request: HttpRequest, status: HTTPStatus, title: str, text: str) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": text}, status=status)
    context = {"title": title, "text": text, **page_language(current_language())}
    return HttpResponse(render_to_string("refused.html", context), status=status)
