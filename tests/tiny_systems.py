"""Pointing the built-in systems at the checkpoints of `tests.tiny_models`. Imports no torch."""

from dataclasses import replace
from pathlib import Path

from d2s_eval.engine import shipped, systems


def use_tiny_systems(folder, patch):
    """`patch` is a `pytest.MonkeyPatch`."""

    def checkpoint(name):
        return {"model": str(Path(folder) / name), "revision": None}

    patch.setattr(shipped, "FOLDER", Path(folder) / "weights")
    patch.setattr(systems, "EMBEDDER", checkpoint("embedder"))
    for specs in (systems.SYSTEMS, systems.KINDS):
        for name, spec in specs.items():
            changes = {}
            if "decoding" in spec.settings:
                decoding = spec.settings["decoding"] | {"min_length": 10, "max_length": 20}
                changes = checkpoint("bart") | {"max_input_tokens": 128, "decoding": decoding}
            elif name == "bertsummext":
                changes = checkpoint("bert") | {"max_input_tokens": 32}
            elif name.startswith("deckwriter") or name == systems.EXTRACTOR:
                changes = checkpoint("embedder")
            patch.setitem(specs, name, replace(spec, settings=spec.settings | changes))


class ForGood:
    """In place of a MonkeyPatch, in a process that ends with the test."""

    setattr = staticmethod(setattr)
    setitem = staticmethod(dict.__setitem__)
