"""Turning a path into a link that can be handed to someone."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

DEFAULT_PORT = 8000


def checked_public_url(url: str) -> str:
    url = url.rstrip("/").lower()
    parts = urlsplit(url)
    if url and (parts.scheme not in {"http", "https"} or not parts.hostname or any(parts[2:])):
        raise ImproperlyConfigured(
            f"The public URL must be a scheme and a host, such as https://rate.example.org, not {url}"
        )
    return url


def absolute_url(path: str, request: HttpRequest | None = None) -> str:
    """Make a path absolute. Commands have no request, so they use the address that the server last had."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    if request:
        return request.build_absolute_uri(path)
    remembered = settings.DATA_DIR / "address"
    return (remembered.read_text() if remembered.exists() else f"http://127.0.0.1:{DEFAULT_PORT}") + path


def remember_address(address: str) -> None:
    (settings.DATA_DIR / "address").write_text(address)
