"""Following a job from a command."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import InterfaceError, OperationalError, connection
from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import HEARTBEAT, Job, Worker
from d2s_eval.jobs.queueing import cancel
from d2s_eval.server.processes import check_alive, worker_process

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.3


def see_through(*jobs: Job) -> None:
    """Show progress until the jobs end, with a worker of our own if none is running. Ctrl-C cancels them."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with ExitStack() as stack, Progress(*columns, console=console, speed_estimate_period=300) as bars:
        workers = {}
        try:
            for job in jobs:
                bar = bars.add_task(escape(job.title), total=None)
                while job.is_active:
                    done_before = job.done
                    with _outlasting_outages():
                        if job.queue not in workers and not Worker.alive().filter(queue=job.queue).exists():
                            workers[job.queue] = stack.enter_context(worker_process(job.queue, D2S_QUIET="1"))
                        check_alive(workers.values())
                        time.sleep(POLL_SECONDS)
                        job.refresh_from_db(fields=["status", "done", "total", "message"])
                    waiting = " (waiting for a worker)" if job.status == Job.Status.QUEUED else ""
                    title = escape(job.title)
                    bars.update(bar, description=title + waiting, completed=job.done, total=job.total or None)
                    if job.done != done_before and not console.is_terminal:  # A log cannot show a bar.
                        console.print(f"{title}: {job.done} of {job.total}")
                if job.status != Job.Status.DONE:
                    raise Refusal(f"{job.title}: {job.message or job.status}")
        except KeyboardInterrupt:
            for job in jobs:
                cancel(job)
            raise Refusal("Stopped. What was finished is kept, and the same command carries on.") from None


@contextmanager
def _outlasting_outages() -> Iterator[None]:
    try:
        yield
    except (InterfaceError, OperationalError) as error:
        logger.warning("Waiting for the database: %s", error)
        connection.close()
        time.sleep(HEARTBEAT.total_seconds())
