"""Choosing the device that models run on."""

import logging
import os
from functools import cache

import torch

from d2s_eval.engine.systems import Unavailable

logger = logging.getLogger(__name__)


def working_device(name: str | None = None) -> torch.device:
    """Return the device that `name` or D2S_DEVICE names. With neither, prefer CUDA to the CPU if it works."""
    if name := name or os.environ.get("D2S_DEVICE"):
        if problem := device_problem(name):
            raise Unavailable(f"Models cannot run on {name} here. {problem}")
        return torch.device(name)
    return _default_device()


@cache
def _default_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if problem := device_problem("cuda"):
        logger.warning("Models will run on the CPU, since they cannot run on cuda here. %s", problem)
        return torch.device("cpu")
    return torch.device("cuda")


def device_problem(name: str) -> str:
    """Say why models cannot run on a device, or return "" if they can."""
    try:
        device = torch.device(name)
    except RuntimeError:
        return "Name a device such as cpu, cuda or cuda:1."
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        return f"PyTorch sees {count} CUDA devices, and counts them from 0. {_cuda_advice()}"
    try:
        _run_kernels(device)
    except Exception as error:  # Each backend raises its own kind.
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".")
        advice = _cuda_advice() if device.type == "cuda" else "Use the device cpu."
        return f"A trial computation failed: {reason}. {advice}"
    return ""


def _run_kernels(device: torch.device) -> None:
    """Compute a little, since PyTorch also lists a card for which its build has no kernels."""
    ones = torch.ones(8, 8, device=device)
    (ones @ ones).sum().item()  # Reading the result waits for the kernels, and so raises their errors.


def _cuda_advice() -> str:
    build = f"is built for CUDA {torch.version.cuda}" if torch.version.cuda else "is built without CUDA"
    return (
        f"This PyTorch ({torch.__version__}) {build}. Install a build that suits the card and its driver "
        "(see “GPUs” in docs/systems.md), or use the device cpu."
    )


def describe_device() -> str:
    """Name the device in use, with its card if it has one."""
    device = working_device()
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)
