"""Raters' waits while many other clients hold their connections and say or read almost nothing."""

import asyncio
import math
import resource
import socket
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version

from benchmarks.load.client import HOST, Failure
from benchmarks.load.pacing import HEADINGS, keep_pace
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours
from benchmarks.load.usage import settle

RATERS = 16
ROUND_SECONDS = 1
SECONDS = 8
CLIENTS = (200, 2_000)
FORM = "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 1000\r\n"
LARGE_FILE = "drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"  # It has over 1 MB.
HABITS = ("send headers and no body", "send a byte a second", "never read a large file")


async def measure(run: Run) -> None:
    seconds, (_, most) = run.seconds or SECONDS, resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 2 * max(CLIENTS)), most))
    turns = [(0, ""), *((count, habit) for count in CLIENTS for habit in HABITS)]
    for database in run.databases:
        rows, rounds = [], math.ceil(seconds / ROUND_SECONDS) + 2
        with ours.start(database, RATERS * len(turns), rounds) as server:
            for count, habit in turns:
                raters = await server.admit(RATERS)
                settle(server.pids)
                async with _dawdling(server, raters[0].address, count, habit):
                    waits = await keep_pace(raters, ROUND_SECONDS, seconds)
                cells = waits.cells() if waits.seconds else ["0", str(len(waits.errors))]
                rows.append([f"{count:,} clients {habit}" if count else "Alone", *cells])
            await server.verify()
        print_table(f"{RATERS} raters, a round every {ROUND_SECONDS} s: {server.name}", HEADINGS, rows)


@asynccontextmanager
async def _dawdling(server: ours.Ours, address: str, count: int, habit: str) -> AsyncIterator[None]:
    """Keep clients connected during the block, which begins as soon as the last has sent its headers."""
    start = f"POST {address} HTTP/1.1\r\n{FORM}"
    if habit == HABITS[2]:
        start = f"GET /static/{version('d2s-eval')}/{LARGE_FILE} HTTP/1.1\r\n"

    async def trickle() -> None:
        while habit == HABITS[1]:
            await asyncio.sleep(1)
            for client in clients:
                client.sendall(b"a")

    with ExitStack() as stack:
        clients = [stack.enter_context(socket.socket()) for _ in range(count)]
        for client in clients:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            # With loopback's own huge segments, the kernel would buffer the whole file for the server.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
            client.connect((HOST, server.port))
            client.sendall(f"{start}Host: {HOST}\r\n\r\n".encode())
        trickling = asyncio.create_task(trickle())
        try:
            yield
        finally:
            trickling.cancel()
        if habit == HABITS[2] and clients[-1].recv(12) != b"HTTP/1.1 200":
            raise Failure(f"{LARGE_FILE} was not served.")
