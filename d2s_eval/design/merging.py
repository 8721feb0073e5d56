"""Telling what one editor changed in a design from what another saved meanwhile."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from d2s_eval.design.protocol import BaseDesign

QUESTION = "questions/"  # Followed by a question's name, this names it as a setting.


@dataclass(frozen=True)
class Changes:
    settings: set[str]  # Those that this editor changed.
    conflicts: list[str]  # Those among them that someone else has changed to something else.


def settings_of(design: BaseDesign) -> dict[str, Any]:
    """Return what can be changed separately. Each question is a setting, and `questions` is only their order."""
    settings = design.model_dump(mode="json")
    if "questions" in settings:
        questions = {QUESTION + each["name"]: each for each in settings["questions"]}
        settings |= questions | {"questions": [each["name"] for each in questions.values()]}
    return settings


def fingerprints(design: BaseDesign) -> dict[str, str]:
    """Return a short hash of each setting, which a page carries in place of the whole design."""
    settings = settings_of(design)
    settings["systems"] = sorted(settings["systems"])  # A page's boxes have no order.
    return {
        name: hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12] for name, value in settings.items()
    }


def changes_since(loaded: Mapping[str, str | None], edited: BaseDesign, stored: BaseDesign) -> Changes:
    mine, theirs = fingerprints(edited), fingerprints(stored)
    changed = [name for name in mine | theirs if mine.get(name) not in (loaded.get(name), theirs.get(name))]
    return Changes(set(changed), [name for name in changed if theirs.get(name) != loaded.get(name)])


def merged(stored: BaseDesign, edited: BaseDesign, changes: Changes) -> dict[str, Any]:
    """Return the stored settings with one editor's changes. A question that the kept order lacks goes last."""
    mine = settings_of(edited)
    settings: dict[str, Any] = settings_of(stored)
    settings |= {name: mine.get(name) for name in changes.settings}
    questions = [settings.pop(name) for name in sorted(settings) if name.startswith(QUESTION)]
    if "questions" in settings:
        order = {name: number for number, name in enumerate(settings["questions"])}
        settings["questions"] = sorted(
            filter(None, questions), key=lambda each: order.get(each["name"], len(order))
        )
    return settings


def describe(setting: object) -> str:
    """Quote a setting's value, in short."""
    return f"“{shorten(_words(setting), 300, placeholder=' …') or 'empty'}”."


def _words(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case dict():
            return ": ".join(_words(part) for part in value.values() if part and part is not True)
        case list():
            return "; ".join(map(_words, value))
        case _:
            return "" if value is None else str(value)
