"""Turning a path into a link that can be handed to someone."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

DEFAULT_PORT = 8000
LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# The pages of raters, annotators and writers start with one of these, and then have their code.
RATERS_PATHS = ("/join/", "/rate/", "/write/")


@dataclass(frozen=True)
class PublicAddress:
    url: str  # A scheme and a host, with no slash at the end.
    is_fixed: bool  # Otherwise it changes whenever its tunnel starts again, and older links stop working.


def public_address() -> PublicAddress | None:
    """Say where raters on other machines reach this server, if they can. Ask each time, since it may change."""
    if is_public(settings.PUBLIC_URL):
        return PublicAddress(settings.PUBLIC_URL, is_fixed=True)
    try:
        return PublicAddress(**json.loads(_shared_file().read_text()))
    except FileNotFoundError:
        return None


def is_public(url: str) -> bool:
    return bool(url) and urlsplit(url).hostname not in LOOPBACK_HOSTS


def remember_shared(address: PublicAddress | None) -> None:
    """Tell every process on this data folder the tunnel's address, or that there is none."""
    if address is None:
        _shared_file().unlink(missing_ok=True)
        return
    last = _last_shared()
    if last.get("url") != address.url:
        changed_at = datetime.now(UTC).isoformat() if last else ""
        _write(_last_shared_file(), {"url": address.url, "changed_at": changed_at})
    _write(_shared_file(), asdict(address))


def address_changed_at() -> datetime | None:
    """Say when a tunnel's address last replaced another, if it has."""
    last, address = _last_shared(), public_address()
    is_current = address is not None and address.url == last.get("url")
    return datetime.fromisoformat(last["changed_at"]) if is_current and last["changed_at"] else None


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
    if path.startswith(RATERS_PATHS) and (address := public_address()):
        return address.url + path
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    if request:
        return request.build_absolute_uri(path)
    remembered = settings.DATA_DIR / "address"
    return (remembered.read_text() if remembered.exists() else f"http://127.0.0.1:{DEFAULT_PORT}") + path


def remember_address(address: str) -> None:
    (settings.DATA_DIR / "address").write_text(address)


def _shared_file() -> Path:
    return settings.DATA_DIR / "shared-address.json"


def _last_shared_file() -> Path:
    return settings.DATA_DIR / "last-shared-address.json"  # This outlasts the tunnel.


def _last_shared() -> dict[str, str]:
    file = _last_shared_file()
    return json.loads(file.read_text()) if file.exists() else {}


def _write(file: Path, fields: dict[str, object]) -> None:
    unfinished = file.with_suffix(".new")
    unfinished.write_text(json.dumps(fields))
    unfinished.replace(file)
