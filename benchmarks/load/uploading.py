"""Uploading many outputs, by the command and through a worker, while a rater of another study is timed."""

import asyncio
import csv
import time
from pathlib import Path
from random import Random

from urllib3 import encode_multipart_formdata

from benchmarks.load.client import Failure, hidden_field
from benchmarks.load.opening import HEADINGS, Bench, Cost
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours
from benchmarks.load.usage import cpu_seconds

ITEMS = 2_000  # The usual size. The measures are also taken at ten times that.
SYSTEMS = [f"system{number}" for number in range(10)]
OUTPUT_WORDS, SOURCE_WORDS = 40, 120


async def measure(run: Run) -> None:
    for database in run.databases:
        with ours.start(database, 20) as server:
            bench = Bench(server, await server.researcher())
            rows = [row for scale in (1, 10) for row in await _rows(bench, ITEMS * scale)]
            print_table(f"Uploading outputs of {len(SYSTEMS)} systems: {server.name}", HEADINGS, rows)
            await server.verify()


async def _rows(bench: Bench, items: int) -> list[list[str]]:
    folder, corpus = bench.server.installation.folder, f"corpus{items}"
    first = write_outputs(folder / "first.csv", range(items))
    more = write_outputs(folder / "more.csv", range(items, 2 * items))
    return [
        await bench.row(
            f"{items:,} items, by the command",
            bench.command("outputs", "import", str(first), "--corpus", corpus),
        ),
        await bench.row(
            "As many more, into that corpus",
            bench.command("outputs", "import", str(more), "--corpus", corpus),
        ),
        await bench.row(f"{items:,} items, by the page", _through_the_page(bench, first, f"page{items}")),
    ]


def write_outputs(path: Path, items: range) -> Path:
    """Write a row for each output, with the item's source on its first."""
    random, words = Random(items.start), [f"w{number}" for number in range(10_000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "system", "text", "source"])
        for item in items:
            for system in SYSTEMS:
                source = " ".join(random.choices(words, k=SOURCE_WORDS)) if system == SYSTEMS[0] else ""
                writer.writerow([f"i{item}", system, " ".join(random.choices(words, k=OUTPUT_WORDS)), source])
    return path


async def _through_the_page(bench: Bench, path: Path, corpus: str) -> Cost:
    """Confirm an upload, and wait for its job. The CPU time is the whole server's, the rater's share included."""
    researcher, pids = bench.researcher, bench.server.pids
    token = hidden_field((await researcher.get("/upload/")).body, "csrfmiddlewaretoken")
    fields = {"csrfmiddlewaretoken": token, "corpus": corpus, "confirm": ""}
    fields |= {role: role for role in ("item", "system", "text", "source")}
    body, content_type = encode_multipart_formdata({**fields, "file": (path.name, path.read_bytes())})
    began, cpu = time.perf_counter(), cpu_seconds(pids)
    reply = await researcher.send("POST", "/upload/", content_type, body, 302)
    while b"See the outputs" not in (page := (await researcher.get(reply.headers["location"])).body):
        if b"Nothing has been imported" in page:
            raise Failure(page.decode())
        await asyncio.sleep(1)
    return cpu_seconds(pids) - cpu, time.perf_counter() - began, None
