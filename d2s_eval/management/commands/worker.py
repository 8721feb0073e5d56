from contextlib import suppress
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.database import migrate
from d2s_eval.jobs.models import Queue
from d2s_eval.processes import worker_process
from d2s_eval.serving import watch

app: Typer[..., None] = Typer()


@app.command()
def worker(queue: Annotated[Queue, typer.Option(help="gpu runs models; cpu runs everything else.")]) -> None:
    """Start one more worker. Ctrl-C stops it, and hands its job back."""
    migrate()
    with suppress(KeyboardInterrupt), worker_process(queue.value) as process:
        print(f"Serving the {queue.value} queue. Press Ctrl-C to stop.", flush=True)
        watch([process])
