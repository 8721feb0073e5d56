"""Taking a reverse proxy's word for who is asking, and how."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def behind_proxy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        peer = ip_address(request.META["REMOTE_ADDR"])
        is_trusted = any(peer in network for network in settings.TRUSTED_PROXIES)
        if is_trusted:
            take_forwarded_address(request.META)
        if is_trusted or peer.is_loopback:
            # Redirecting for a proxy that does not name the scheme would go round for ever.
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def take_forwarded_address(environ: dict[str, Any]) -> None:
    """Take the client's address from the proxy, which adds the last entry. Any before it are the client's claims."""
    last = environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    with suppress(ValueError):
        environ["REMOTE_ADDR"] = str(ip_address(last))
