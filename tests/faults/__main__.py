"""Rate and generate through a seeded series of faults, and check that nothing was lost. See docs/faults.md."""

import argparse
import math
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.faults.checks import violations
from tests.faults.deployment import MODES
from tests.faults.schedule import KINDS, kinds_for
from tests.faults.summary import summary
from tests.faults.trial import MIN_ROUNDS_A_FAULT, trials

MAX_ROUNDS = 30_000  # This is for each mode. A study has room for few more.


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--rounds", type=int, default=20_000, help="in all, split between the modes")
    parser.add_argument("--faults", type=int, default=50, help="in all, split between the modes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mode", choices=MODES, help="only this one")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, metavar="KIND", help=f"of {', '.join(KINDS)}")
    parser.add_argument("--lease", type=int, default=20, help="a job's, in seconds")
    options = parser.parse_args()
    modes = [mode for mode in MODES if options.mode in (None, mode) and kinds_for(mode, options.kinds)]
    if not modes:
        parser.error("none of those kinds applies to that mode")
    rounds, faults = (math.ceil(total / len(modes)) for total in (options.rounds, options.faults))
    if not 0 < faults * MIN_ROUNDS_A_FAULT <= rounds <= MAX_ROUNDS:
        parser.error(f"give {MIN_ROUNDS_A_FAULT} rounds or more a fault, and {MAX_ROUNDS:,} or fewer a mode")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop and unmount, as after Ctrl-C.
    logs, started = Path(tempfile.mkdtemp(prefix="d2s-faults-")), time.monotonic()
    print(f"Logs are in {logs}, and are kept if anything fails.", flush=True)
    try:
        with trials(
            modes, rounds, faults, options.seed, logs, options.lease, dict.fromkeys(modes, options.kinds)
        ) as futures:
            outcomes = [future.result() for future in futures.values()]
    except pytest.skip.Exception as absent:
        sys.exit(f"The shared mode {absent}. --mode embedded runs without it.")

    violated = 0
    for outcome in outcomes:
        found = violations(outcome)
        violated += sum(map(len, found.values()))
        print("", *summary(outcome, found), sep="\n")
    print(
        f"\n{sum(len(outcome.acknowledged) for outcome in outcomes):,} rounds acknowledged, "
        f"{sum(len(outcome.faults) for outcome in outcomes)} faults, {violated:,} violations, "
        f"in {time.monotonic() - started:.0f} s with seed {options.seed}"
    )
    if violated:
        sys.exit(1)
    shutil.rmtree(logs)


if __name__ == "__main__":
    main()
