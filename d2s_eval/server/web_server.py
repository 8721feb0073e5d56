"""The web server."""


def run_web(host: str, port: str) -> None:
    from granian.constants import Interfaces
    from granian.log import LogLevels
    from granian.server import Server

    Server(
        "d2s_eval.wsgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=2,
        blocking_threads=4,
        respawn_failed_workers=True,
        log_level=LogLevels.error,
    ).serve()
