"""A job that lasts until the harness lets it go. The product's processes import this, through `site/`."""

import os
import time
from pathlib import Path

from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import enqueue
from d2s_eval.management.common import open_workspace


def hold(progress, name):
    signals = Path(os.environ["FAULT_SIGNALS"])
    (signals / f"{name}.begun").write_text(str(os.getpid()))
    while not (signals / f"{name}.released").exists():
        time.sleep(0.05)


def start(*names):
    for name in names:
        enqueue(hold, workspace=open_workspace(), queue=Queue.CPU, title=name, name=name)
