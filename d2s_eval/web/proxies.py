"""Taking a reverse proxy's word for who is asking, and how."""

from collections.abc import Callable
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def behind_proxy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        peer = ip_address(request.META["REMOTE_ADDR"])
        is_trusted = any(peer in network for network in settings.TRUSTED_PROXIES)
        if is_trusted and (forwarded := request.META.get("HTTP_X_FORWARDED_FOR")):
            # The proxy adds the last entry. Any before it are the client's own claims.
            request.META["REMOTE_ADDR"] = _address(forwarded.rpartition(",")[2].strip()) or str(peer)
        if is_trusted or peer.is_loopback:
            # Redirecting for a proxy that does not name the scheme would go round for ever.
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def _address(text: str) -> str | None:
    try:
        return str(ip_address(text))
    except ValueError:
        return None
