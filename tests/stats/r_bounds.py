"""Designs in stages, and rpact's bounds for them. `python -m tests.stats.r_bounds` remakes r_bounds.json."""

import json
import subprocess
from itertools import product
from pathlib import Path

STORED = Path(__file__).with_suffix(".json")
LOOKS = [(0.5, 1), (0.2, 0.4, 0.6, 0.8, 1), (0.15, 0.22, 0.7, 0.95, 1), tuple(n / 10 for n in range(1, 11))]
TYPES = {"linear": "'asKD', gammaA = 1", "pocock": "'asP'", "obrien_fleming": "'asOF'"}


def bounds_in_r():
    designs = [
        {"looks": looks, "alpha": alpha, "spending": spending}
        for looks, alpha, spending in product(LOOKS, (0.1, 0.05, 0.0102, 0.0006), TYPES)
    ]
    calls = [
        f"cat(sprintf('%.7f', rpact::getDesignGroupSequential(informationRates = c{each['looks']}, sided = 2, "
        f"alpha = {each['alpha']}, typeOfDesign = {TYPES[each['spending']]})$criticalValues), '\\n')"
        for each in designs
    ]
    run = subprocess.run(["Rscript", "-"], input="\n".join(calls), capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return [
        each | {"bounds": [None if word == "Inf" else float(word) for word in line.split()]}
        for each, line in zip(designs, run.stdout.splitlines(), strict=True)
    ]


if __name__ == "__main__":
    STORED.write_text("[\n" + ",\n".join(map(json.dumps, bounds_in_r())) + "\n]\n")
