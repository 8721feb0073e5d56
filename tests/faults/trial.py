"""One mode's trial: set up, rate and generate through the faults, and read what is left."""

import math
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random

from tests.faults import material
from tests.faults.bots import BOTS, Crowd
from tests.faults.deployment import deployed
from tests.faults.outcome import JOBS, Fault, Outcome, read_stored
from tests.faults.schedule import schedule
from tests.faults.volume import capped_volume
from tests.services import running

MIN_ROUNDS_A_FAULT = BOTS + 16  # Fewer would leave bots idle when a fault strikes.
PATIENCE_SECONDS = 90  # Each recovery may take this long. A job's lease is much shorter.


class Stalled(Exception):
    """Something did not come back."""


class Trial:
    def __init__(self, mode, rounds, faults, seed, logs, lease, kinds, interrupted):
        self.mode, self.count, self.seed, self.lease = mode, faults, seed, lease
        self.kinds, self.together = kinds, None
        self.folder, self.interrupted = logs / mode, interrupted
        self.share = math.ceil(rounds / faults)
        self.random = Random(f"{seed}-{mode}")
        self.faults, self.redis_outages, self.mishaps = [], [], []

    def run(self):
        rounds = self.share * self.count
        self.folder.mkdir()
        with ExitStack() as stack:
            # The volume is not beside the logs, since PostgreSQL's own user must reach it.
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="d2s-volume-")))
            home.chmod(0o711)
            self.volume = home / "volume"
            refusal = stack.enter_context(capped_volume(self.volume, megabytes=200 + rounds // 20))
            self.deployment = stack.enter_context(deployed(self.mode, self.folder, self.volume, self.lease))
            installation = self.deployment.installation
            link = material.open_study(installation, places=rounds // material.ROUNDS_A_PLACE + BOTS)
            slides_due = material.start_generation(installation, slides=100 * self.count + rounds // 10)

            with ExitStack() as services:
                for service in self.deployment.services:
                    services.enter_context(running(service))
                self.crowd = services.enter_context(Crowd(self.deployment.port, link, self.seed))
                try:
                    self._endure(
                        schedule(self.mode, self.count, self.random, self.kinds, has_volume=not refusal)
                    )
                except Stalled as stall:
                    self.mishaps.append(str(stall))

            return Outcome(
                mode=self.mode,
                notes=[f"The full volume was left out: {refusal}"] if refusal else [],
                faults=self.faults,
                redis_outages=self.redis_outages,
                mishaps=self.mishaps + self.crowd.surprises,
                acknowledged=self.crowd.acknowledged,
                consents=self.crowd.consents,
                duplicated_requests=len(self.crowd.duplicated_requests),
                slides_due=slides_due,
                **read_stored(self.deployment),
            )

    def _endure(self, faults):
        self.deployment.web.running.expect("Ctrl-C")
        for fault in faults:
            self.wait_for("both workers to generate", lambda: len(self.deployment.writers()) >= 2)
            failed_before = len(self.crowd.failed_requests)
            fault(self)
            self.deployment.forget_writers()
            self.wait_for_rounds()
            kind = fault.__name__.replace("_", " ")
            self.faults.append(Fault(kind, len(self.crowd.failed_requests) - failed_before))
            print(f"{time.strftime('%X')} {self.mode} {len(self.faults)}/{self.count}: {kind}", flush=True)
        self.deployment.hurry()
        self.wait_for("generation to end", self._has_generation_ended, every=0.5)

    def rush(self):
        """Let the next share of rounds through, and return early in it, when every bot is busy."""
        if self.together:
            self.together.wait()
        else:
            self._rush()

    def at_once(self, *faults):
        """Have several faults strike in one rush."""

        def strike(fault):
            try:
                fault(self)
            except threading.BrokenBarrierError:
                pass  # The other fault's error says why.
            except BaseException:
                self.together.abort()
                raise

        self.together = threading.Barrier(len(faults), self._rush)
        with ThreadPoolExecutor() as pool:
            list(pool.map(strike, faults))
        self.together = None

    def expect(self, is_true, otherwise):
        if not is_true:
            self.mishaps.append(otherwise)

    def _rush(self):
        self.crowd.allow(self.share)
        self.wait_for_rounds(left=self.random.randint(max(BOTS, self.share // 2), self.share - 1))

    def wait_for_rounds(self, left=0):
        while (before := self.crowd.rounds_left) > left:
            self.wait_for("a round", lambda: self.crowd.rounds_left < before, every=0.01)

    def wait_for(self, what, condition, every=0.1):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            if self.interrupted.wait(every):
                raise KeyboardInterrupt
            if self.crowd.surprises:
                raise Stalled(f"Fault {len(self.faults) + 1} ended the trial.")
            if time.monotonic() > deadline:
                raise Stalled(f"Waited {PATIENCE_SECONDS} s for {what}, after {len(self.faults)} faults.")
            for service in self.deployment.services:
                if service.has_stopped:
                    raise Stalled(f"`{service.arguments[0]}` stopped by itself: see {service.running.log}")
        return result

    def _has_generation_ended(self):
        return not {status for _, status, _ in self.deployment.database.query(JOBS)} & {"queued", "running"}


@contextmanager
def trials(modes, rounds, faults, seed, logs, lease, kinds):
    """Give a future of each mode's outcome. The modes run side by side, as each spends long waiting to recover."""
    interrupted = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            yield {
                mode: pool.submit(
                    Trial(mode, rounds, faults, seed, logs, lease, kinds[mode], interrupted).run
                )
                for mode in modes
            }
        finally:
            interrupted.set()
