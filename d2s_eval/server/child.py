"""The entry point of the processes that `processes.py` starts."""

import logging
import os
import signal
import subprocess
import sys
import threading
import warnings

from d2s_eval.server.web_server import run_web

logger = logging.getLogger("d2s_eval.server")


def run_worker(name: str, device: str, queue: str) -> None:
    import django

    django.setup()
    os.nice(10)  # A rater's request always comes before a job.
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every view.
    # Celery's remedy for running as root is an option that our command does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    from d2s_eval.celery import app
    from d2s_eval.jobs.periodic import Chores
    from d2s_eval.jobs.pulse import Pulse
    from d2s_eval.jobs.runner import beat, repeating
    from d2s_eval.jobs.sweeper import sweep

    pulse = Pulse(name, queue)

    def heartbeat() -> None:
        takes_work = pulse.take()
        if pulse.is_stuck:
            logger.error("This worker has stopped taking work from its queue, and will be replaced.")
            os._exit(1)
        sweep(name, queue, device, takes_work=takes_work)

    beat(heartbeat)
    with repeating(heartbeat), repeating(Chores(name).run_due):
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
    elif role == "program":  # Another's program would not watch for its parent's death, so this does.
        sys.exit(subprocess.call(arguments, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT))
    else:
        run_worker(*arguments)
