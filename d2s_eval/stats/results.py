"""What every analysis returns: strict JSON data that records the libraries behind it."""

import math
import platform
from typing import Any

import numpy as np
import pandas as pd
import scipy

Result = dict[str, Any]


def finish(result: Result) -> Result:
    versions = {library.__name__: library.__version__ for library in (np, scipy, pd)}
    return {**_plain(result), "versions": {"python": platform.python_version(), **versions}}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value
