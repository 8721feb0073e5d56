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
from d2s_eval.server.processes import KeptWorker, Process, check_alive, web_process
from d2s_eval.web.addresses import remember_address

LOOPBACK = "127.0.0.1"
PortOption = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@contextmanager
def serving(port: int, host: str = LOOPBACK, queues: Sequence[str] = Queue.values) -> Iterator[None]:
    """Enter the block once the server answers; then serve until Ctrl-C or SIGTERM."""
    _check_free(host, port)
    local = LOOPBACK if host == "0.0.0.0" else host
    os.environ["D2S_PUBLIC_URL"] = settings.PUBLIC_URL
    remember_address(settings.PUBLIC_URL or f"http://{local}:{port}")
    with ExitStack() as stack:
        web = stack.enter_context(web_process(host, port))
        workers = [stack.enter_context(KeptWorker(queue)) for queue in queues]
        while not _answers(local, port):
            check_alive([web])
            time.sleep(0.05)
        with suppress(KeyboardInterrupt):
            yield
            print("Press Ctrl-C to stop.", flush=True)
            watch(workers, web)


def watch(workers: Sequence[KeptWorker], *essential: Process) -> None:
    connections.close_all()  # This process needs the database again only when it stops.
    while True:
        check_alive(essential)
        for worker in workers:
            worker.revive()
        time.sleep(0.5)


def _check_free(host: str, port: int) -> None:
    # granian would share the port with another granian, and each would get half of the requests.
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Refusal(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port.") from None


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
