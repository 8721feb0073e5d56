"""The CPU time of `d2s_eval.stats.analysis.analyze`.

python -m benchmarks.analysis_speed small    beside R, at the size of the D2S study
python -m benchmarks.analysis_speed large    beside R, at ten times that size (R takes minutes)
python -m benchmarks.analysis_speed million  up to a million ratings of 20 systems: singly, in arenas and as votes

R does the ANOVA, Tukey's HSD and the mixed model. We do those, and everything else in the report.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze

study = partial(simulate, 0, means=(0.5, 0, 0, 0.8), dimensions=("readable", "informative", "consistent"))


def beside_r(name: str, ratings: pd.DataFrame, runs: int) -> None:
    warm_up = study()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "warm_up.csv"), Path(folder, "timed.csv")]
        warm_up.to_csv(files[0], index=False)
        ratings.to_csv(files[1], index=False)
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), *map(str, files), str(runs)]
        theirs = float(subprocess.check_output(command))
    analyze(warm_up)
    ours = min(timeit.repeat(lambda: analyze(ratings), timer=time.process_time, number=1, repeat=runs))
    print(
        f"{name}, {len(ratings):,} ratings: R {theirs:.2f} s, ours {ours:.2f} s, {theirs / ours:.1f}x",
        flush=True,
    )


def small() -> None:
    ratings = study(raters=23, papers=30, items_per_paper=10, last_system_papers=15)
    beside_r("Without papers", ratings.drop(columns="paper"), 5)
    beside_r("With papers", ratings, 5)


def large() -> None:
    ratings = study(raters=230, papers=300, items_per_paper=1, papers_per_rater=8)
    beside_r("230 raters, 300 items at random", ratings.drop(columns="paper"), 1)


def crowd(ratings: int, shown: int) -> pd.DataFrame:
    """Simulate 20 systems, with 3,000 raters and 5,000 items for each 100,000 ratings."""
    rng, rounds = np.random.default_rng(0), ratings // shown
    rater, item = (rng.integers(ratings * share // 100, size=rounds).repeat(shown) for share in (3, 5))
    system = rng.random((rounds, 20), np.float32).argsort()[:, :shown].ravel()
    effects = sum(rng.normal(0, 0.5, codes.max() + 1)[codes] for codes in (rater, item))
    score = (2.5 + system / 20 + effects + rng.normal(0, 0.8, ratings)).round().clip(1, 5)
    return pd.DataFrame({"rater": rater, "item": item, "system": system, "dimension": "q", "score": score})


def votes(count: int) -> pd.DataFrame:
    ratings = crowd(2 * count, 2)
    first, second = (ratings[start::2].reset_index(drop=True) for start in (0, 1))
    choice = np.sign(first.score - second.score).map({1: "a", -1: "b", 0: "tie"})
    return first[["rater", "item", "dimension"]].assign(
        system_a=first.system, system_b=second.system, choice=choice
    )


def measure(shape: str, size: int) -> str:
    tables: dict[str, Any] = (
        {"choices": votes(size)}
        if shape == "votes"
        else {"ratings": crowd(size, 1 if shape == "singly" else 2)}
    )
    seconds = timeit.timeit(partial(analyze, **tables), timer=time.process_time, number=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{size:,} {shape}: {seconds:.1f} s, {peak:.0f} MB"


def million() -> None:
    # Each size has a process of its own, so that its peak of memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for shape, size in product(("singly", "in pairs", "votes"), (100_000, 1_000_000)):
            print(pool.submit(measure, shape, size).result(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["small", "large", "million"])
    {"small": small, "large": large, "million": million}[parser.parse_args().part]()
