"""Load benchmarks. docs/speed.md has the method."""

import argparse
import asyncio
import signal

from benchmarks.load import cycle
from benchmarks.load.tools.ours import DATABASES

MEASURES = {"cycle": cycle}

parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
parser.add_argument("measures", nargs="+", choices=MEASURES)
parser.add_argument("--databases", nargs="+", choices=DATABASES, default=list(DATABASES), help="d2s-eval's")
parser.add_argument("--peers", nargs="*", choices=cycle.PEERS, default=list(cycle.PEERS), help="may be none")
parser.add_argument("--passes", type=int, default=3, help="how many turns each contender gets")
parser.add_argument("--seconds", type=float, help="the longest that one turn lasts")
options = parser.parse_args()

signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop the servers, as after Ctrl-C.
for name in options.measures:
    asyncio.run(MEASURES[name].measure(options))
