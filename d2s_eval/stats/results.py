"""Turns a result into strict JSON data, and records the libraries behind it."""

import math
import platform
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar, cast

import numpy as np

T = TypeVar("T")

LIBRARIES = ("numpy", "scipy", "pandas")
_version = cache(version)  # Each look-up reads a file.


def finish(result: dict[str, Any]) -> dict[str, Any]:
    """Return the result as strict JSON data, with the versions of the numerical libraries."""
    return as_json(result) | {"versions": library_versions()}


def library_versions(*others: str) -> dict[str, str]:
    return {"python": platform.python_version()} | {name: _version(name) for name in (*LIBRARIES, *others)}


def as_json(result: T) -> T:
    """Replace NumPy's numbers and arrays with Python's, and NaN and infinity with None."""
    return cast(T, _plain(result))


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value
