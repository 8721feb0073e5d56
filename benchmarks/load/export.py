"""The time to download a million ratings, compared with a tenth of them and with Label Studio's export."""

import asyncio
import csv
import io
import time
from collections.abc import Awaitable
from dataclasses import dataclass

from benchmarks.load.client import Failure, Response
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run, places_for
from benchmarks.load.tools import label_studio, ours
from benchmarks.load.tools.base import Tool
from benchmarks.load.usage import family, settle
from benchmarks.load.work import SCORES_A_ROUND

PEER_ROUNDS_AN_ITEM = 5
SAMPLE_SECONDS = 0.05


@dataclass
class Download:
    name: str
    rounds: int
    seconds: float
    before_mb: float  # This and the peak are for the server's process that grew most.
    peak_mb: float

    @property
    def rate(self) -> float:
        return self.rounds / self.seconds


async def measure(run: Run) -> None:
    own = []
    for database in run.databases:
        with ours.start(database, 0, finished=places_for(run.ratings // 10)) as tenth:
            own.append(await _ours(tenth))
        own.append(await _ours(run.large_study(database)))
    peer = await _label_studio() if "label-studio" in run.peers else []
    best = max((each.rate for each in peer), default=0)
    print_table(
        "Exporting",
        ["", "Ratings", "Seconds", "Rounds a second", "To Label Studio's best", "MB before", "Peak MB"],
        [
            [
                *(each.name, f"{each.rounds * SCORES_A_ROUND:,}", f"{each.seconds:.1f}", f"{each.rate:,.0f}"),
                *(f"{each.rate / best:.1f}x" if best else "", f"{each.before_mb:.0f}", f"{each.peak_mb:.0f}"),
            ]
            for each in [*own, *peer]
        ],
    )


async def _ours(server: ours.Ours) -> Download:
    browser = await server.researcher()
    request = browser.get(f"/studies/{ours.STUDY}/export/ratings.csv")
    download, body = await _timed(server, "CSV", server.ratings // SCORES_A_ROUND, request)
    if (rows := body.count(b"\n") - 1) != server.ratings:
        raise Failure(f"{server.name} exported {rows:,} of {server.ratings:,} ratings.")
    return download


async def _label_studio() -> list[Download]:
    with label_studio.start() as peer:
        await peer.create_project(PEER_ROUNDS_AN_ITEM)
        rounds = len(peer.acknowledged)
        as_json, _ = await _timed(peer, "JSON", rounds, peer.export("JSON"))
        as_csv, body = await _timed(peer, "CSV", rounds, peer.export("CSV"))
        if (rows := len(list(csv.DictReader(io.StringIO(body.decode()))))) != rounds:
            raise Failure(f"{peer.name} exported {rows:,} of {rounds:,} rounds.")
        await peer.verify()
    return [as_json, as_csv]


async def _timed(tool: Tool, form: str, rounds: int, request: Awaitable[Response]) -> tuple[Download, bytes]:
    settle(tool.pids)
    before = {process: process.memory_info().rss for process in family(tool.pids[:1])}
    peaks, began, response = dict(before), time.perf_counter(), asyncio.ensure_future(request)
    while not response.done():
        await asyncio.wait([response], timeout=SAMPLE_SECONDS)
        peaks = {process: max(peak, process.memory_info().rss) for process, peak in peaks.items()}
    seconds, grown = time.perf_counter() - began, max(peaks, key=lambda each: peaks[each] - before[each])
    download = Download(f"{tool.name}, {form}", rounds, seconds, before[grown] / 1e6, peaks[grown] / 1e6)
    return download, response.result().body
