"""Sixteen raters at full speed. Contenders take turns, so that a machine's drift falls on all alike."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmarks.load.tools.base import Rater, Tool
from benchmarks.load.usage import cpu_seconds, settle
from benchmarks.load.work import ITEMS, RATERS

CYCLES = ITEMS - 2 * RATERS  # At most, in a pass: a peer that hands each item out once must not run dry.
SECONDS = 6
WARM_UP_SECONDS = 1


@dataclass
class Pass:
    rate: float
    server_ms: float
    client_ms: float


@dataclass
class Contender:
    name: str
    tool: Tool
    admit: Callable[[int], Awaitable[Sequence[Rater]]]
    passes: list[Pass] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return median(each.rate for each in self.passes)

    def cells(self) -> list[str]:
        rates = [each.rate for each in self.passes]
        return [
            self.name,
            f"{self.rate:.1f}",
            f"{min(rates):.1f} to {max(rates):.1f}",
            f"{median(each.server_ms for each in self.passes):.2f}",
            f"{median(each.client_ms for each in self.passes):.2f}",
        ]


HEADINGS = ["", "Cycles a second", "Range", "Server CPU ms", "Client CPU ms"]


async def take_turns(contenders: Sequence[Contender], passes: int, seconds: float | None) -> None:
    """Measure the contenders in turn. Each is admitted `passes + 1` times, the first to warm up."""
    for contender in contenders:
        await _one_pass(contender, WARM_UP_SECONDS)
    for number in range(passes):
        for contender in reversed(contenders) if number % 2 else contenders:
            contender.passes.append(await _one_pass(contender, seconds or SECONDS))
    for tool in {contender.tool for contender in contenders}:
        await tool.verify()


async def _one_pass(contender: Contender, seconds: float) -> Pass:
    raters, pids, cycles = await contender.admit(RATERS), contender.tool.pids, 0
    settle(pids)

    async def rate(rater: Rater) -> None:
        nonlocal cycles
        while cycles < CYCLES and rater.has_work and time.perf_counter() < began + seconds:
            cycles += 1
            await rater.cycle()
        rater.browser.close()

    server, client, began = cpu_seconds(pids), time.process_time(), time.perf_counter()
    await asyncio.gather(*map(rate, raters))
    elapsed, client = time.perf_counter() - began, time.process_time() - client
    return Pass(cycles / elapsed, 1000 * (cpu_seconds(pids) - server) / cycles, 1000 * client / cycles)
