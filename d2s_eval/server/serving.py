"""Running the whole platform from one command."""

import os
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from typing import Annotated

import typer
from django.conf import settings
from django.db import connections
from django.urls import reverse

from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.server.processes import Kept, KeptWorker, Process, check_alive, web_process
from d2s_eval.server.routes import Route
from d2s_eval.server.tunnel import Tunnel
from d2s_eval.storage.database import pin_data
from d2s_eval.web.addresses import remember_address, remember_shared

LOOPBACK = "127.0.0.1"
PortOption = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@contextmanager
def serving(
    port: int, host: str = LOOPBACK, queues: Sequence[str] = Queue.values, route: Route | None = None
) -> Iterator[None]:
    """Enter the block once the server answers; then serve until Ctrl-C or SIGTERM.

    With a `route`, raters' pages are also served on a port of their own, to which a tunnel leads.
    """
    _check_free(host, port)
    local = LOOPBACK if host == "0.0.0.0" else host
    os.environ["D2S_PUBLIC_URL"] = settings.PUBLIC_URL
    remember_address(settings.PUBLIC_URL or f"http://{local}:{port}")
    remember_shared(None)
    pin_data()
    with ExitStack() as stack:
        listeners = {(local, port): stack.enter_context(web_process(host, port))}
        if route:
            raters_port = _free_port(besides=port)
            listeners[LOOPBACK, raters_port] = stack.enter_context(
                web_process(LOOPBACK, raters_port, "d2s_eval.server.shared_wsgi")
            )
        kept: list[Kept] = [stack.enter_context(KeptWorker(queue)) for queue in queues]
        while not all(_answers(*address) for address in listeners):
            check_alive(listeners.values())
            time.sleep(0.05)
        if route:
            kept.append(stack.enter_context(Tunnel(route, raters_port)))
        with suppress(KeyboardInterrupt):
            yield
            print("Press Ctrl-C to stop.", flush=True)
            watch(kept, *listeners.values())


def watch(kept: Sequence[Kept], *essential: Process) -> None:
    connections.close_all()  # This process needs the database again only when it stops.
    while True:
        check_alive(essential)
        for each in kept:
            each.revive()
        time.sleep(0.5)


def _check_free(host: str, port: int) -> None:
    # granian would share the port with another granian, and each would get half of the requests.
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Refusal(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port.") from None


def _free_port(besides: int) -> int:
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        return int(({one.getsockname()[1], other.getsockname()[1]} - {besides}).pop())


def _answers(host: str, port: int) -> bool:
    connection = HTTPConnection(host, port, timeout=30)
    try:
        connection.request("GET", reverse("sign-in"), headers={"Host": LOOPBACK})
        connection.getresponse()
    except OSError:
        return False
    finally:
        connection.close()
    return True
