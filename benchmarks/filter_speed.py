"""`d2s-eval filter apply` on SciDuet's train split, from an empty data folder, in one or more source trees.

    python -m benchmarks.filter_speed /path/to/document2slides [OLDER_TREE .]

The time covers the whole command, its worker's start included. Later trees are compared with the first.
"""

import argparse
import json
import os
import sqlite3
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from d2s_eval.filter.examples import THRESHOLD

PROBABILITIES = "SELECT probabilities FROM generation_filteredslide ORDER BY item_id"


@dataclass(frozen=True)
class Run:
    processor_seconds: float
    wall_seconds: float
    probabilities: list[float]


def run_command(words: list[str], environment: dict[str, str]) -> float:
    """Return the processor time of a command and its workers. They are watched, since nothing waits for them."""
    program = Path(sys.executable).with_name("d2s-eval")
    process = psutil.Popen([program, *words], env=environment, stdout=sys.stderr)
    used: dict[int, float] = {}
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            used |= {each.pid: sum(each.cpu_times()[:2]) for each in (process, *process.children(True))}
        time.sleep(0.2)
    if process.returncode:
        sys.exit(f"d2s-eval {' '.join(words)} failed.")
    return sum(used.values())


def apply_filter(tree: Path, clone: Path) -> Run:
    with TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(tree.resolve()), "D2S_DATA_DIR": folder}
        run_command(["corpus", "import", str(clone.resolve())], environment)
        began = time.perf_counter()
        used = run_command(["filter", "apply"], environment)
        elapsed = time.perf_counter() - began
        with closing(sqlite3.connect(Path(folder, "d2s.sqlite3"))) as database:
            slides = database.execute(PROBABILITIES).fetchall()
    return Run(used, elapsed, [probability for (slide,) in slides for probability in json.loads(slide)])


def compare(run: Run, first: Run) -> str:
    ours, theirs = np.array(run.probabilities), np.array(first.probabilities)
    changed, gaps = ((ours >= THRESHOLD) != (theirs >= THRESHOLD)).sum(), abs(ours - theirs)
    return (
        f"{first.processor_seconds / run.processor_seconds:.1f} times as fast in processor time; "
        f"{changed} verdicts differ; probabilities differ by {gaps.mean():.4f} on average, {gaps.max():.3f} at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    parser.add_argument("trees", type=Path, nargs="*", default=[Path()], help="default: this one")
    options = parser.parse_args()
    runs: list[Run] = []
    for tree in options.trees:
        runs.append(run := apply_filter(tree, options.clone))
        kept = sum(probability >= THRESHOLD for probability in run.probabilities)
        print(
            f"{tree}: {run.processor_seconds:.1f} processor seconds, {run.wall_seconds:.1f} by the clock; "
            f"kept {kept} of {len(run.probabilities)} lines"
        )
        if len(runs) > 1:
            print(compare(run, runs[0]))


if __name__ == "__main__":
    main()
