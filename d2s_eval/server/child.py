"""The entry point of the processes that `processes.py` starts."""

import os
import signal
import sys
import threading
import warnings
from functools import partial

from d2s_eval.server.web_server import run_web


def run_worker(name: str, device: str, queue: str) -> None:
    import django

    django.setup()
    os.nice(10)  # A rater's request always comes before a job.
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every view.
    # Celery's remedy for running as root is an option that our command does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    from d2s_eval.celery import app
    from d2s_eval.jobs.periodic import Chores
    from d2s_eval.jobs.runner import beat, repeating
    from d2s_eval.jobs.sweeper import sweep

    sweeping = partial(sweep, name, queue, device)
    beat(sweeping)
    with repeating(sweeping), repeating(Chores(name).run_due):
        options = ["--hostname", name, "--queues", queue, "--without-gossip", "--without-mingle"]
        app.start(["--quiet", "worker", "--without-heartbeat", *options])


def _die_with_parent() -> None:
    os.read(0, 1)  # This returns when the parent's end of the pipe closes, even after SIGKILL.
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    role, *arguments = sys.argv[1:]
    if role == "web":
        run_web(*arguments)
    else:
        run_worker(*arguments)
