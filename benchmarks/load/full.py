"""The rate of cycles in a study that holds a million ratings, compared with an empty study."""

from benchmarks.load.passes import HEADINGS, Contender, take_turns
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools import ours


async def measure(run: Run) -> None:
    rows = []
    for database in run.databases:
        large = run.large_study(database)
        full = Contender(f"{large.name}, {large.ratings:,} ratings", large, large.admit)
        with ours.start(database, run.places) as small:
            empty = Contender(f"{small.name}, empty", small, small.admit)
            await take_turns([empty, full], run.passes, run.seconds)
        rows += [[*each.cells(), f"{empty.rate / each.rate:.2f}x"] for each in (empty, full)]
    print_table("The cycle in a full database", [*HEADINGS, "Time, to empty"], rows)
