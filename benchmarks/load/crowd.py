"""A thousand raters who each send a round every 30 s and save drafts, compared with one rater."""

import asyncio
import math
import resource

from benchmarks.load.pacing import ACTIONS, HEADINGS, Waits, keep_pace
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours
from benchmarks.load.usage import settle

CROWD = 1_000
ROUND_SECONDS = 30
SECONDS = 45
ROUNDS = 8
LONE_RATERS = 15  # One after another, both before the crowd and after it.


async def measure(run: Run) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * CROWD, most))
    seconds = run.seconds or SECONDS
    rounds = max(ROUNDS, math.ceil(seconds / ROUND_SECONDS) + 1)
    for database in run.databases:
        with ours.start(database, CROWD + 2 * LONE_RATERS, rounds) as server:
            raters = await server.admit(CROWD)
            settle(server.pids)
            alone = Waits()
            await _one_at_a_time(server, alone)
            crowd = await keep_pace(raters, ROUND_SECONDS, seconds)
            await _one_at_a_time(server, alone)
            print_table(
                f"A crowd: {server.name}",
                [*HEADINGS, "p95, to one rater"],
                [
                    [name, *waits.cells(), f"{waits.p95 / alone.p95:.2f}x"]
                    for name, waits in (("One rater", alone), (f"{CROWD:,} raters", crowd))
                ],
            )
            await server.verify()


async def _one_at_a_time(server: ours.Ours, waits: Waits) -> None:
    """Send the crowd's requests with the crowd's mean gap between them, but never two at once."""
    for rater in await server.admit(LONE_RATERS):
        number = 0
        while rater.has_work:
            await asyncio.sleep(ROUND_SECONDS / CROWD / ACTIONS)
            await waits.act(rater, number)
            number += 1
        rater.browser.close()
