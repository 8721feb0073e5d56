"""Submit a round and fetch the next: sixteen raters, on every tool."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial

from benchmarks.load.passes import HEADINGS, Contender, take_turns
from benchmarks.load.reporting import print_table
from benchmarks.load.tools import ours, pearmut
from benchmarks.load.work import RATERS

PEERS = {"pearmut": pearmut.start}
SECONDS = 6


async def measure(options: Namespace) -> None:
    admissions = options.passes + 1
    with ExitStack() as stack:
        own, peers = [], []
        for database in options.databases:
            server = stack.enter_context(ours.start(database, 2 * admissions * RATERS))
            own.append(Contender(server.name, server, server.admit))
            own.append(Contender(f"{server.name}, three drafts", server, partial(server.admit, drafts=3)))
        for name in options.peers:
            tool = stack.enter_context(PEERS[name](admissions))
            peers.append(Contender(tool.name, tool, tool.admit))
        await take_turns([*own, *peers], options.passes, options.seconds or SECONDS)
    print_table(
        f"Submit and fetch the next, {RATERS} raters. Passes: {options.passes}.",
        [*HEADINGS, *(f"To {name}" for name in options.peers)],
        [[*each.cells(), *(f"{each.rate / peer.rate:.2f}x" for peer in peers)] for each in [*own, *peers]],
    )
