"""Giving a worker its device."""

import os
import subprocess
import sys

from d2s_eval.errors import Refusal

PROBE = """
import sys
from d2s_eval.engine.devices import describe_device, device_problem

if problem := device_problem(sys.argv[1]):
    sys.exit(problem)
print(describe_device())
"""


def choose_device(device: str) -> str:
    """Have all the models of this process's children run there, and return its description."""
    os.environ["D2S_DEVICE"] = device
    if device == "cpu":
        return device
    # The device is tried in a child, so that this process never holds torch or a share of the card.
    probe = subprocess.run([sys.executable, "-P", "-c", PROBE, device], capture_output=True, text=True)
    if probe.returncode:
        reason = probe.stderr.strip().rpartition("\n")[2]
        raise Refusal(f"Models cannot run on {device} here. {reason}")
    return probe.stdout.strip()
