from contextlib import suppress
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.jobs.devices import choose_device
from d2s_eval.jobs.models import Queue
from d2s_eval.server.processes import AUTOMATIC, KeptWorker
from d2s_eval.server.serving import watch
from d2s_eval.storage.database import describe_database, migrate, pin_data

app: Typer[..., None] = Typer()


@app.command()
def worker(
    queue: Annotated[Queue, typer.Option(help="gpu runs models; cpu runs everything else.")],
    device: Annotated[
        str,
        typer.Option(help="Where models run, such as cuda:1 or cpu. By default, a GPU where there is one."),
    ] = "",
) -> None:
    """Start one more worker. Ctrl-C stops it, and hands its job back."""
    description = choose_device(device) if device else AUTOMATIC
    migrate()
    pin_data()
    with suppress(KeyboardInterrupt), KeptWorker(queue.value, description) as kept:
        print(f"Serving the {queue.value} queue of {describe_database()}. Press Ctrl-C to stop.", flush=True)
        watch([kept])
