"""Raters who take their time: each keeps to a timetable, however the server is doing."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random
from statistics import median, quantiles

from benchmarks.load.client import Failure
from benchmarks.load.tools.ours import OurRater
from benchmarks.load.work import DRAFTS, draw_scores

HEADINGS = ["", "Cycles", "Errors", "Median ms", "p95 ms", "Longest ms"]
ACTIONS = DRAFTS + 1


@dataclass
class Waits:
    """How long each cycle took, from the submit to the whole of the next page."""

    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def p95(self) -> float:
        return quantiles(self.seconds, n=20)[-1]

    def cells(self) -> list[str]:
        times = (median(self.seconds), self.p95, max(self.seconds))
        return [f"{len(self.seconds):,}", str(len(self.errors)), *(f"{1000 * each:.1f}" for each in times)]

    async def act(self, rater: OurRater, number: int) -> None:
        """Take a rater's next action. The last of a round submits it, and the others save drafts."""
        if number % ACTIONS < DRAFTS:
            return await rater.save_draft(draw_scores(rater.tool.random))
        began = time.perf_counter()
        await rater.cycle()
        self.seconds.append(time.perf_counter() - began)
        return None


async def keep_pace(raters: Sequence[OurRater], round_seconds: float, seconds: float) -> Waits:
    """Run raters on a timetable, each from a random point of a round. An error ends that rater's work."""
    waits, random, began, gap = Waits(), Random(0), time.perf_counter(), round_seconds / ACTIONS

    async def work(rater: OurRater, offset: float, first: int) -> None:
        try:
            for number in count():
                if (due := offset + number * gap) >= seconds or not rater.has_work:
                    break
                await asyncio.sleep(began + due - time.perf_counter())
                await waits.act(rater, first + number)
        except (Failure, OSError) as error:
            waits.errors.append(repr(error))

    await asyncio.gather(*(work(each, random.uniform(0, gap), random.randrange(ACTIONS)) for each in raters))
    for rater in raters:
        rater.browser.close()
    if waits.errors:
        print(f"The first error: {waits.errors[0]}", flush=True)
    return waits
