"""The CPU time of `d2s_eval.stats.analysis.analyze`.

python -m benchmarks.analysis_speed small    beside R, at the size of the D2S study
python -m benchmarks.analysis_speed large    beside R, at ten times that size (R takes minutes)
python -m benchmarks.analysis_speed million  the paper's method on up to a million ratings

R does the ANOVA, Tukey's HSD and the mixed model. We do those, and everything else in the report.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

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


def million() -> None:
    analyze(study())  # Loads pingouin.
    for raters in (1042, 3126, 10420):
        ratings = study(raters=raters, papers=raters // 2, items_per_paper=10)
        seconds = timeit.timeit(partial(analyze, ratings, mixed=False), timer=time.process_time, number=1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        print(f"{len(ratings):,} ratings: {seconds:.2f} s; the process has peaked at {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["small", "large", "million"])
    {"small": small, "large": large, "million": million}[parser.parse_args().part]()
