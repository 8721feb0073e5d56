"""Load benchmarks. docs/speed.md has the method."""

import argparse
import asyncio
import signal
import time
from pathlib import Path

from benchmarks.load import (
    busy,
    crowd,
    cycle,
    export,
    features,
    felt,
    formats,
    full,
    opening,
    pages,
    slow,
    uploading,
)
from benchmarks.load.run import Run
from benchmarks.load.tools.ours import DATABASES

MEASURES = {
    "cycle": cycle,
    "felt": felt,
    "crowd": crowd,
    "busy": busy,
    "opening": opening,
    "uploading": uploading,
    "slow": slow,
    "export": export,
    "formats": formats,
    "full": full,
    "pages": pages,
    "features": features,
}

parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
parser.add_argument("measures", nargs="+", choices=MEASURES)
parser.add_argument("--databases", nargs="+", choices=DATABASES, default=list(DATABASES), help="d2s-eval's")
parser.add_argument("--peers", nargs="*", choices=cycle.PEERS, default=list(cycle.PEERS), help="may be none")
parser.add_argument("--passes", type=int, default=3, help="each contender's turns, in cycle and full")
parser.add_argument("--seconds", type=float, help="the longest that a turn lasts")
parser.add_argument("--ratings", type=int, default=1_000_000, help="how many are stored, in export and full")
parser.add_argument("--sciduet", type=Path, help="a clone of IBM/document2slides, for pages")
options = parser.parse_args()
if "pages" in options.measures and not options.sciduet:
    parser.error("pages needs --sciduet")

signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop the servers, as after Ctrl-C.
run = Run(options.databases, options.peers, options.passes, options.seconds, options.ratings, options.sciduet)
with run.stack, asyncio.Runner() as runner:
    for name in sorted(options.measures, key=list(MEASURES).index):  # `export` needs a server that is unused.
        began = time.perf_counter()
        runner.run(MEASURES[name].measure(run))
        print(f"\n`{name}` took {time.perf_counter() - began:.0f} s.", flush=True)
