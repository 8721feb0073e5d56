"""Opening a large study, adding a place and viewing a draft, while a rater of another study is timed."""

import asyncio
import csv
import os
import time
from collections.abc import Awaitable
from random import Random
from statistics import median

from benchmarks.load.client import Browser, Failure, hidden_field
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours
from benchmarks.load.usage import cpu_seconds, settle

HEADINGS = ["", "CPU s", "Seconds", "Peak MB", "Rater's cycles", "Longest cycle, ms"]
ITEMS, OPENED, STORED = 200, 500, 100  # The usual size. The measures are also taken at ten times that.
ROUNDS = 20
SYSTEMS = [f"system{number}" for number in range(10)]
WORDS = 60
PAUSE_SECONDS = 0.1  # Between the rater's cycles.
PATIENCE_SECONDS = 300
VIEWS = 5

Cost = tuple[float | None, float, float | None]  # CPU seconds, seconds, and megabytes at the peak.


async def measure(run: Run) -> None:
    for database in run.databases:
        with ours.start(database, 20) as server:
            bench = Bench(server, await server.researcher())
            rows = [row for scale in (1, 10) for row in await bench.rows(scale)]
            print_table(f"Researchers' actions: {server.name}", HEADINGS, rows)
            await server.verify()


class Bench:
    def __init__(self, server: ours.Ours, researcher: Browser) -> None:
        self.server, self.researcher = server, researcher

    async def rows(self, scale: int) -> list[list[str]]:
        opened, stored = OPENED * scale, STORED * scale
        whole, many, subsets = self._drafts(scale)
        rows = [
            await self.row(f"Open {opened:,} places, 4 systems", self.command("study", "open", whole)),
            await self.row(f"Open {opened:,} places, 4 of 10 systems", self.command("study", "open", many)),
            await self.row(f"Check a draft of {stored:,} places, 4 of 10 systems", self._checked(subsets)),
            await self.row("Its overview", self._overview(subsets)),
            await self.row("Open it", self.command("study", "open", subsets)),
        ]
        await self._add_place(subsets)  # A web process loads SciPy once.
        return [*rows, await self.row("Add one place to it", self._add_place(subsets))]

    def _drafts(self, scale: int) -> tuple[str, str, str]:
        installation, random, corpus = self.server.installation, Random(scale), f"corpus{scale}"
        outputs = installation.folder / f"{corpus}.csv"
        with outputs.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["item", "source", *SYSTEMS])
            for item in range(ITEMS * scale):
                texts = (" ".join(f"w{random.randrange(9999)}" for _ in range(WORDS)) for _ in range(11))
                writer.writerow([f"i{item}", *texts])
        whole, many, subsets = f"whole{scale}", f"many{scale}", f"subsets{scale}"
        design = installation.folder / "design.toml"
        # The draft is made small and then redesigned, since `study create` would check it.
        installation.run("study", "create", whole, "--outputs", outputs, "--corpus", corpus, "--raters", 1)
        for name in (many, subsets):
            installation.run("study", "create", name, "--corpus", corpus, "--raters", 1)
        for name, systems, places in (
            (whole, SYSTEMS[:4], OPENED),
            (many, SYSTEMS, OPENED),
            (subsets, SYSTEMS, STORED),
        ):
            design.write_text(
                f'corpus = "{corpus}"\nsystems = {systems}\nsystems_per_round = 4\n'
                f"rounds = {ROUNDS}\nplaces = {places * scale}\n"
            )
            installation.run("study", "design", name, "--config", design)
        return whole, many, subsets

    async def row(self, name: str, action: Awaitable[Cost]) -> list[str]:
        """Take an action, while a rater submits one round after another. An error of theirs ends the benchmark."""
        (rater,), waits = await self.server.admit(1), []
        settle(self.server.pids)
        task = asyncio.ensure_future(asyncio.wait_for(action, PATIENCE_SECONDS))
        while not task.done():
            if not rater.has_work:
                rater.browser.close()
                (rater,) = await self.server.admit(1)
            began = time.perf_counter()
            await rater.cycle()
            waits.append(time.perf_counter() - began)
            await asyncio.sleep(PAUSE_SECONDS)
        rater.browser.close()
        cpu, seconds, peak = task.result()
        figures = [
            "" if cpu is None else f"{cpu:.1f}",
            f"{seconds:.2f}",
            "" if peak is None else f"{peak:.0f}",
        ]
        return [name, *figures, str(len(waits)), f"{1000 * max(waits):.0f}"]

    async def command(self, *arguments: str) -> Cost:
        """Run a command, whose cost includes starting it. On PostgreSQL, the database's own work is not in it."""
        began, running = time.perf_counter(), self.server.installation.start(*arguments)
        _, status, usage = await asyncio.to_thread(os.wait4, running.process.pid, 0)
        if status:
            raise Failure(running.log.read_text())
        return usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024

    async def _checked(self, name: str) -> Cost:
        """View a draft until its check is there. The CPU time is the whole server's, the rater's share included."""
        began, cpu = time.perf_counter(), cpu_seconds(self.server.pids)
        while b"Open the study" not in (await self.researcher.get(f"/studies/{name}/")).body:
            await asyncio.sleep(1)
        return cpu_seconds(self.server.pids) - cpu, time.perf_counter() - began, None

    async def _overview(self, name: str) -> Cost:
        seconds = []
        for _ in range(VIEWS):
            began = time.perf_counter()
            await self.researcher.get(f"/studies/{name}/")
            seconds.append(time.perf_counter() - began)
        return None, median(seconds), None

    async def _add_place(self, name: str) -> Cost:
        token = hidden_field((await self.researcher.get("/new-study/")).body, "csrfmiddlewaretoken")
        began = time.perf_counter()
        await self.researcher.post_form(
            f"/studies/{name}/do/add-places/", {"count": 1, "csrfmiddlewaretoken": token}, 302
        )
        return None, time.perf_counter() - began, None
