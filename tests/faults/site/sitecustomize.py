"""Every process of a trial loads this first, so the commands run unchanged, with a cheap writer for a model."""

import os
import time
from pathlib import Path

import d2s_eval.engine.systems
import d2s_eval.jobs.registry

SIGNALS = Path(os.environ["FAULT_SIGNALS"])
SECONDS_A_SLIDE = 0.4


class StandIn:
    batch_size = 1

    def __init__(self, settings, **_):
        self.system = settings["system"]

    def write(self, requests):
        for index, request in enumerate(requests):
            if not (SIGNALS / "hurry").exists():
                (SIGNALS / f"{os.getpid()}.writing").touch()
                time.sleep(SECONDS_A_SLIDE)
            yield index, d2s_eval.engine.systems.Draft(f"{self.system} wrote {request.title}", {})


d2s_eval.engine.systems.load_writer = StandIn
d2s_eval.jobs.registry.TASKS["faults.hold"] = "tests.faults.holding.hold"
