"""The web server."""

import resource
from importlib import import_module
from typing import Any

REQUESTS_AT_ONCE = 2_000  # For each process. Past this, granian answers 503.
OPEN_FILES = 10_000  # A slow client holds a socket, and perhaps a file. macOS starts with room for 256.


def run_web(module: str, host: str, port: str) -> None:
    """Serve the WSGI `application` of a module."""
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels
    from granian.server import Server

    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
    Server(
        module,
        address=host,
        port=int(port),
        interface=Interfaces.RSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=2,
        backpressure=REQUESTS_AT_ONCE,
        respawn_failed_workers=True,
        log_level=LogLevels.error,
    ).serve(target_loader=_load)


def _load(module: str) -> Any:
    application = import_module(module).application  # This sets Django up, which the gateway needs.
    from d2s_eval.server.gateway import Gateway

    return Gateway(application)
