from typing import Annotated

import typer
from django.conf import settings
from django_typer.management import Typer

from d2s_eval.accounts.access import invite_first_researcher
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.management.common import open_workspace
from d2s_eval.server.serving import LOOPBACK, PortOption, serving
from d2s_eval.storage.database import describe_database
from d2s_eval.web.addresses import DEFAULT_PORT, absolute_url, checked_public_url

app: Typer[..., None] = Typer()


@app.command()
def serve(
    port: PortOption = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="The IPv4 address to listen on; 0.0.0.0 is every one.")
    ] = LOOPBACK,
    public_url: Annotated[str, typer.Option(help="Where the outside world reaches this server.")] = "",
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Start only the web server.")] = False,
) -> None:
    """Start the web server and one worker for each queue. Ctrl-C stops them all."""
    settings.PUBLIC_URL = checked_public_url(public_url) or settings.PUBLIC_URL
    if not host.startswith("127.") and not settings.PUBLIC_URL:
        raise Refusal("Other machines need the address that they will use: add --public-url.")
    workspace = open_workspace()
    with serving(port, host, queues=() if no_worker else Queue.values):
        print(f"Serving at {absolute_url('/')} with the data in {describe_database()}")
        if path := invite_first_researcher(workspace):
            print(f"Create the first researcher (this link works once): {absolute_url(path)}")
