"""The programs that can carry raters to this machine, and how each is started and understood."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from d2s_eval.errors import Refusal
from d2s_eval.web.addresses import checked_public_url, is_public

DEFAULT_REMOTE_PORT = 8001
SSH_OPTIONS = (
    "BatchMode=yes",  # Nobody is there to type a password when it starts again.
    "ExitOnForwardFailure=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=10",  # With the next, this ends a connection that has been silent for 30 s.
    "ServerAliveCountMax=3",
    "ControlPath=none",  # A shared connection would keep forwarding after we have stopped.
)


@dataclass(frozen=True)
class Route:
    command: tuple[str, ...]  # "{port}" stands for the local port of raters' pages.
    connected: re.Pattern[str]  # What the program prints once it carries requests.
    fixed_url: str = ""  # Without one, the address is what `connected` matched.
    lost: re.Pattern[str] | None = None  # What it prints when it is of no more use, though it keeps running.


def choose_route(
    url: str = "", tunnel: str = "", ssh: str = "", remote_port: int = DEFAULT_REMOTE_PORT
) -> Route:
    """Check the options of `serve --share`, and that this installation can be shared."""
    _check_settings()
    url = checked_public_url(url)
    if tunnel and ssh:
        raise Refusal("Give --tunnel or --ssh, not both.")
    if url and not (tunnel or ssh):
        raise Refusal("Say how --share-url reaches this machine: add --tunnel NAME or --ssh USER@HOST.")
    if (tunnel or ssh) and not url.startswith("https://"):
        raise Refusal(
            "Add the HTTPS address that raters will use, such as --share-url https://rate.example.org."
        )
    if (tunnel or ssh).startswith("-"):
        raise Refusal("The name of a tunnel or a host cannot start with a hyphen.")
    return _through_ssh(ssh, remote_port, url) if ssh else _through_cloudflare(tunnel, url)


def _check_settings() -> None:
    if settings.DEBUG:
        raise Refusal("Debug pages show secrets, so they cannot be shared. Unset D2S_DEBUG.")
    if is_public(settings.PUBLIC_URL) or settings.PUBLIC_URL.startswith("https:"):
        raise Refusal(
            "--share does not go with --public-url or D2S_PUBLIC_URL, which is an address for every page. "
            "Give a tunnel's fixed address as --share-url."
        )
    if settings.SCALED_OUT:
        raise Refusal(
            "--share is for one machine. With DATABASE_URL and REDIS_URL, use --public-url and a proxy."
        )


def _through_ssh(host: str, remote_port: int, url: str) -> Route:
    options = [word for option in SSH_OPTIONS for word in ("-o", option)]
    forward = f"127.0.0.1:{remote_port}:127.0.0.1:{{port}}"
    # Only with -v does it say that the forwarding works.
    command = (_program("ssh"), "-v", "-N", *options, "-R", forward, host)
    return Route(command, re.compile(f"remote forward success for: listen 127.0.0.1:{remote_port},"), url)


def _through_cloudflare(tunnel: str, url: str) -> Route:
    program = _program("cloudflared")
    # The user's own config.yml could lead elsewhere than --url, so it is not read.
    config = settings.DATA_DIR / "cloudflared.yml"
    config.write_text("no-autoupdate: true\n")
    start, origin = (program, "tunnel", "--config", str(config)), ("--url", "http://127.0.0.1:{port}")
    if tunnel:
        return Route((*start, "run", *origin, tunnel), re.compile(r"\bRegistered tunnel connection"), url)
    address = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")
    return Route((*start, *origin), address, lost=re.compile("Tunnel not found"))


def _program(name: str) -> str:
    if path := shutil.which(name):
        return str(Path(path).absolute())
    raise Refusal(f"--share needs the program {name}, which is not on the PATH. See docs/sharing.md.")
