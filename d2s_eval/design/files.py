"""A design as a TOML file."""

import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from pydantic import ValidationError

from d2s_eval.design.errors import DesignError, explain
from d2s_eval.design.presets import default_settings
from d2s_eval.design.protocol import PICTURED, SHORTHAND, AnyDesign, Design, Unit, overlaid
from d2s_eval.readers.errors import InputError

MAX_BYTES = 2_000_000
IMPLIED = {  # What a file takes from the design that it is applied to.
    "slide": {"systems", "unit", "rounds"},
    "summary": {"task", "systems", "rounds", "systems_per_round", "split"},
}


def to_toml(design: Design) -> str:
    settings: dict[str, Any] = dict.fromkeys(["corpus", "task", "systems"])  # So that these come first.
    settings |= design.model_dump(
        mode="json", exclude_none=True, exclude=set(SHORTHAND if design.questions else ["questions"])
    )
    for name in ("consent", "instructions"):
        if "\n" in settings[name] and "\r" not in settings[name]:
            settings[name] = tomlkit.string(settings[name], multiline=True)
    return tomlkit.dumps(settings)


def from_toml(name: str, content: bytes, chosen: Design | None = None) -> Design:
    """Read a design file. Given a `chosen` design, the file is applied to its corpus, and need not name the systems."""
    settings = read_settings(name, content)
    if chosen:
        is_same_task = settings.get("task", chosen.task) == chosen.task
        implied = IMPLIED[chosen.task] | (set() if "systems" in settings else {"systems_per_round"})
        if chosen.questions and not settings.keys() & {"questions", "dimensions"}:
            implied |= {"questions", "systems_per_round", "instructions"}  # A preset's protocol.
        taken = chosen.model_dump(include=implied) if is_same_task else {}
        settings = taken | settings | {"corpus": chosen.corpus}
    try:
        return from_settings(settings)
    except DesignError as error:
        raise InputError(name, str(error)) from None


def read_settings(name: str, content: bytes) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InputError(name, f"a design file can have at most {MAX_BYTES:,} bytes")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(name, "a TOML file must be saved as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(name, f"this is not valid TOML: {error}") from None


def from_settings(settings: Mapping[str, object]) -> Design:
    """Make a design from `corpus`, `systems` and any other settings. The default wording and questions fill it in."""
    unit: Unit = next((each for each in (*PICTURED, "slide") if each == settings.get("unit")), "text")
    unit = "summary" if settings.get("task") == "summary" else unit
    systems = settings.get("systems")
    is_alone = settings.get("systems_per_round") == 1 or (
        isinstance(systems, list | tuple) and len(systems) == 1
    )
    return validated(Design, overlaid(default_settings(unit, is_alone=is_alone), settings))


def validated(kind: type[AnyDesign], settings: Mapping[str, object]) -> AnyDesign:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        raise DesignError(explain(error)) from None


def revised(design: Design, changes: Mapping[str, object]) -> Design:
    return from_settings(overlaid(design.model_dump(), changes))
