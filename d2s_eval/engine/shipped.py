"""Where trained weights are: those that come with d2s-eval, and those trained since. Imports no torch."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "weights"


def shipped_records() -> dict[str, dict[str, Any]]:
    """Return the training record of each model that comes trained."""
    return _records_in(FOLDER)


@cache
def _records_in(folder: Path) -> dict[str, dict[str, Any]]:
    return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}


def weights_path(checksum: str, cache_dir: Path) -> Path:
    """Locate weights by their SHA-256, so that a version can never run on any but its own."""
    for name, record in shipped_records().items():
        if record["settings"]["weights_sha256"] == checksum:
            return FOLDER / f"{name}.safetensors"
    return cache_dir / "weights" / f"{checksum}.safetensors"
