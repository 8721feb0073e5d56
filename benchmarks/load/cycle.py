"""The rate at which sixteen raters submit a round and fetch the next, on every tool."""

from contextlib import AbstractContextManager, ExitStack
from functools import partial

from benchmarks.load.passes import HEADINGS, Contender, take_turns
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import label_studio, ours, pearmut, potato
from benchmarks.load.tools.base import Tool
from benchmarks.load.work import DRAFTS, RATERS

PEERS = ("pearmut", "potato", "label-studio")


async def measure(run: Run) -> None:
    with ExitStack() as stack:
        own, peers = [], []
        for database in run.databases:
            server = stack.enter_context(ours.start(database, 2 * run.places))
            own.append(Contender(server.name, server, server.admit))
            own.append(Contender(f"{server.name}, with drafts", server, partial(server.admit, drafts=DRAFTS)))
        for name in run.peers:
            tool = stack.enter_context(_start(name, run))
            peers.append(Contender(tool.name, tool, tool.admit))
        await take_turns([*own, *peers], run.passes, run.seconds)
    print_table(
        f"Submit and fetch the next, {RATERS} raters",
        [*HEADINGS, *(f"To {name}" for name in run.peers)],
        [[*each.cells(), *(f"{each.rate / peer.rate:.2f}x" for peer in peers)] for each in [*own, *peers]],
    )


def _start(peer: str, run: Run) -> AbstractContextManager[Tool]:
    if peer == "pearmut":
        return pearmut.start(run.passes + 1)
    return potato.start() if peer == "potato" else label_studio.start()
