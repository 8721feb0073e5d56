from typing import Annotated

import typer
from django.conf import settings
from django_typer.management import Typer

from d2s_eval.accounts.access import invite_first_researcher
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.management.common import open_workspace
from d2s_eval.server.routes import DEFAULT_REMOTE_PORT, choose_route
from d2s_eval.server.serving import LOOPBACK, PortOption, serving
from d2s_eval.storage.database import describe_database
from d2s_eval.web.addresses import DEFAULT_PORT, absolute_url, checked_public_url, public_address

CHANGING_ADDRESS = (
    "The raters' address will change whenever this command or its tunnel restarts, and older links then stop working.\n"
    "That will do for a pilot or a class. For a published study, get a fixed one with --share-url: see docs/sharing.md."
)

app: Typer[..., None] = Typer()


@app.command()
def serve(
    port: PortOption = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="The IPv4 address to listen on; 0.0.0.0 is every one.")
    ] = LOOPBACK,
    public_url: Annotated[str, typer.Option(help="Where the outside world reaches this server.")] = "",
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Start only the web server.")] = False,
    share: Annotated[
        bool,
        typer.Option(
            "--share", help="Give raters' pages a public HTTPS address, by default through cloudflared."
        ),
    ] = False,
    share_url: Annotated[str, typer.Option(help="The fixed address that --tunnel or --ssh leads from.")] = "",
    tunnel: Annotated[
        str, typer.Option(help="Share through this named tunnel of your Cloudflare account.")
    ] = "",
    ssh: Annotated[str, typer.Option(help="Share through this host of yours, such as me@example.org.")] = "",
    remote_port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port on the --ssh host that its HTTPS proxy passes to.")
    ] = DEFAULT_REMOTE_PORT,
) -> None:
    """Start the web server and one worker for each queue. Ctrl-C stops them all."""
    settings.PUBLIC_URL = checked_public_url(public_url) or settings.PUBLIC_URL
    if not host.startswith("127.") and not settings.PUBLIC_URL:
        raise Refusal("Other machines need the address that they will use: add --public-url.")
    if not share and (share_url or tunnel or ssh):
        raise Refusal("--share-url, --tunnel and --ssh go with --share.")
    route = choose_route(share_url, tunnel, ssh, remote_port) if share else None
    if route and not route.fixed_url:
        print(CHANGING_ADDRESS, flush=True)
    workspace = open_workspace()
    with serving(port, host, queues=() if no_worker else Queue.values, route=route):
        print(f"Serving at {absolute_url('/')} with the data in {describe_database()}")
        if route and (address := public_address()):
            print(f"Raters' pages, and no others, are shared at: {address.url}")
        if path := invite_first_researcher(workspace):
            print(f"Create the first researcher (this link works once): {absolute_url(path)}")
