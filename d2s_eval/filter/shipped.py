"""The filter that comes with d2s-eval. This module imports no numerical library."""

import json
from pathlib import Path
from typing import Any

MODEL = Path(__file__).parent / "weights" / "filter.safetensors"
EVALUATION = MODEL.with_name("evaluation.json")


def shipped_model() -> bytes:
    """Read the shipped filter's file, which `d2s_eval.filter.model.load` takes."""
    return MODEL.read_bytes()


def shipped_evaluation() -> dict[str, Any]:
    return dict(json.loads(EVALUATION.read_bytes()))
