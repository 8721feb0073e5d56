"""Telling what one editor changed in a design from what another saved meanwhile."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import shorten

from d2s_eval.design.protocol import BaseDesign


@dataclass(frozen=True)
class Changes:
    settings: set[str]  # Those that this editor changed.
    conflicts: list[str]  # Those among them that someone else has changed to something else.


def fingerprints(design: BaseDesign) -> dict[str, str]:
    """Return a short hash of each setting, which a page carries in place of the whole design."""
    settings = design.model_dump(mode="json")
    settings["systems"] = sorted(settings["systems"])  # A page's boxes have no order.
    return {
        name: hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12] for name, value in settings.items()
    }


def changes_since(loaded: Mapping[str, str], edited: BaseDesign, stored: BaseDesign) -> Changes:
    mine, theirs = fingerprints(edited), fingerprints(stored)
    changed = [name for name in mine if mine[name] not in (loaded.get(name), theirs[name])]
    return Changes(set(changed), [name for name in changed if theirs[name] != loaded.get(name)])


def describe(setting: object) -> str:
    """Quote a setting's value, in short."""
    return f"“{shorten(_words(setting), 300, placeholder=' …') or 'empty'}”."


def _words(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case dict():
            return ": ".join(_words(part) for part in value.values() if part and part is not True)
        case tuple():
            return "; ".join(map(_words, value))
        case _:
            return "" if value is None else str(value)
