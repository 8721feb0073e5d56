"""What the ratings cost as XLSX, compared with CSV, at a usual size and at ten times that."""

import io
from dataclasses import dataclass

from openpyxl import load_workbook

from benchmarks.load.client import Browser, Failure
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run, places_for
from benchmarks.load.tools import ours
from benchmarks.load.usage import cpu_seconds, settle

SIZES = (48_000, 480_000)


@dataclass
class Download:
    seconds: float  # Of the server's CPU.
    body: bytes


async def measure(run: Run) -> None:
    rows = []
    for database in run.databases:
        for size in SIZES:
            with ours.start(database, 0, finished=places_for(size)) as server:
                browser = await server.researcher()
                text, book = [await _best(server, browser, suffix, run.passes) for suffix in ("csv", "xlsx")]
                if size == min(SIZES):  # Reading a workbook takes far longer than writing it.
                    _verify(server, text, book)
                cells = f"{text.seconds:.2f}", f"{book.seconds:.2f}", f"{book.seconds / text.seconds:.1f}x"
                rows.append([server.name, f"{server.ratings:,}", *cells])
    print_table("Exporting by format", ["", "Ratings", "CSV, CPU s", "XLSX, CPU s", "XLSX to CSV"], rows)


async def _best(server: ours.Ours, browser: Browser, suffix: str, passes: int) -> Download:
    downloads = []
    for _ in range(passes):
        settle(server.pids)
        before = cpu_seconds(server.pids)
        response = await browser.get(f"/studies/{ours.STUDY}/export/ratings.{suffix}")
        downloads.append(Download(cpu_seconds(server.pids) - before, response.body))
    return min(downloads, key=lambda each: each.seconds)


def _verify(server: ours.Ours, text: Download, book: Download) -> None:
    in_book = sum(1 for _ in load_workbook(io.BytesIO(book.body), read_only=True).active.values)
    if {in_book, text.body.count(b"\n")} != {server.ratings + 1}:
        raise Failure(f"{server.name} did not export all of its {server.ratings:,} ratings.")
