"""Question types, importers, stages, decks, judges, pay and the client: at the usual size, and at ten times that."""

from benchmarks.load.costs import Cost
from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools.ours import DATABASES, call, installed

SIZES = (1, 10)


async def measure(run: Run) -> None:
    for database in run.databases:
        usual, large = (_costs(database, size) for size in SIZES)
        print_table(
            f"Features, on {DATABASES[database]}",
            ["", "CPU s", "At ten times", "Its added MB", "Its longest transaction, CPU s"],
            [
                [
                    name,
                    f"{usual[name].seconds:.2f}" if name in usual else "",  # A small request may need no job.
                    *(f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{cost.locked_seconds:.2f}"),
                ]
                for name, cost in sorted(large.items(), key=lambda row: -row[1].seconds)
            ],
        )


def _costs(database: str, size: int) -> dict[str, Cost]:
    with installed(database) as (installation, _):
        return {name: Cost(*cost) for name, cost in call(installation, "touring.tour", size)}
