"""What the tunnel leads to: raters' pages and static files, and nothing else.

It has processes and a port of its own, so nothing in a request can make it pass for a researcher's.
"""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import get_path_info
from django.urls import is_valid_path

from d2s_eval import wsgi
from d2s_eval.web.addresses import RATERS_PATHS
from d2s_eval.web.proxies import take_forwarded_address

RATERS_ROUTES = tuple(f"{path[1:]}<code:code>/" for path in RATERS_PATHS)
NOWHERE = f"{settings.STATIC_URL}not-shared"  # No file and no route has this path.


def is_shared(path: str) -> bool:
    """Tell whether raters may ask for a path. A view must both follow a rater's code, and need no sign-in."""
    match = is_valid_path(path) or is_valid_path(f"{path}/")  # Django adds a missing slash by a redirect.
    if not match:
        return path.startswith(settings.STATIC_URL)
    return match.route.startswith(RATERS_ROUTES) and not getattr(match.func, "login_required", True)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if not is_shared(get_path_info(environ)):
        environ["PATH_INFO"] = NOWHERE
    take_forwarded_address(environ)  # So that one person's wrong links slow nobody else.
    # The tunnel's name may change, and no page is made from it: raters' links are relative.
    environ |= {"HTTP_HOST": "localhost", "wsgi.url_scheme": "https"}
    return wsgi.application(environ, start_response)
