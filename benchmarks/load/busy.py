"""Raters' waits while a real model writes slides on the same cores."""

import math
import time

from benchmarks.load.client import Failure
from benchmarks.load.pacing import HEADINGS, keep_pace
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours
from benchmarks.load.usage import cpu_seconds, settle
from tests.installation import ROOT
from tests.services import wait_until

RATERS = 100
ROUND_SECONDS = 5
SECONDS = 15
SYSTEM = "bartsumm"


async def measure(run: Run) -> None:
    seconds = run.seconds or SECONDS
    for database in run.databases:
        with ours.start(database, 2 * RATERS, math.ceil(seconds / ROUND_SECONDS) + 2) as server:
            await _compare(server, seconds)
            await server.verify()


async def _compare(server: ours.Ours, seconds: float) -> None:
    installation = server.installation

    def slides() -> int:
        if generation.process.poll() is not None:
            raise Failure(f"Generation ended before the raters did: {generation.log.read_text()}")
        return len(installation.run("outputs", "export", "--system", SYSTEM, check=False).stdout.splitlines())

    installation.run("corpus", "import", ROOT / "fixtures" / "demo")
    early, late = await server.admit(RATERS), await server.admit(RATERS)
    settle(server.pids)
    idle = await keep_pace(early, ROUND_SECONDS, seconds)

    generation = installation.start("generate", "--system", SYSTEM)
    written = wait_until(slides, 600)  # From the first slide on, the model is loaded and at work.
    pids = [*server.pids, generation.process.pid]
    cpu, began = cpu_seconds(pids), time.perf_counter()
    busy = await keep_pace(late, ROUND_SECONDS, seconds)
    cores = (cpu_seconds(pids) - cpu) / (time.perf_counter() - began)
    generating = f"Generating: {slides() - written} slides, {cores:.1f} cores in use"
    print_table(
        f"{RATERS} raters, a round every {ROUND_SECONDS} s: {server.name}",
        [*HEADINGS, "p95, to idle"],
        [
            [name, *waits.cells(), f"{waits.p95 / idle.p95:.2f}x"]
            for name, waits in (("Idle", idle), (generating, busy))
        ],
    )
