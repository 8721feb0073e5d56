"""A site for the gateway's tests, with none of the product's pages. Run it with a port."""

import hashlib
import sys
import time
from pathlib import Path

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import FileResponse, HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path

from d2s_eval.server import gateway
from d2s_eval.server.web_server import run_web

BLOCK = bytes(range(256)) * 1024
gateway.PATIENCE_SECONDS = 3


def echo(request, **_):
    body = request.read()
    headers = {name: request.headers.get(name) for name in ("Cookie", "X-Forwarded-For")}
    return JsonResponse({"path": request.path, "sha256": hashlib.sha256(body).hexdigest(), **headers})


def slow(request):
    print("begun", flush=True)
    time.sleep(1)
    return HttpResponse("finished")


def stream(request, blocks):
    def content():
        yield from (BLOCK for _ in range(blocks))
        if "fail" in request.GET:
            raise ValueError("The export broke.")

    return StreamingHttpResponse(content())


urlpatterns = [
    path("rate/echo/<path:rest>", echo),
    path("rate/stream/<int:blocks>", stream),
    path("static/site.py", lambda request: FileResponse(Path(__file__).open("rb"))),  # noqa: SIM115
    path("slow", slow),
    path("unread", lambda request: HttpResponse(status=413)),
]

if __name__ == "__main__":
    run_web("tests.d2s_eval.echo_site", "127.0.0.1", sys.argv[1])
elif __name__ != "__mp_main__":  # That is this script, as a web process imports it first.
    settings.configure(ROOT_URLCONF=__name__, STATIC_URL="/static/", ALLOWED_HOSTS=["*"], SECRET_KEY="none")
    application = get_wsgi_application()
