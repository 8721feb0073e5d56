"""Putting the texts that a design took from us into its language. A text that a researcher changed is left alone.

This is done when a design is saved, so a plan holds its consent and questions as raters see them.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from d2s_eval.design.labelling import default_wording
from d2s_eval.design.presets import (
    NOUNS,
    d2s_background,
    default_dimensions,
    default_settings,
    protocol_settings,
)
from d2s_eval.design.protocol import AnyDesign
from d2s_eval.design.published import PROTOCOLS
from d2s_eval.languages import ENGLISH, LANGUAGES, Language, worded_in

LISTS = ("dimensions", "questions", "background")
WORDED = ("title", "consent", "instructions", "scale", "statement", "text", "points", "anchors", "options")


def in_its_language(design: AnyDesign, earlier: Language = ENGLISH) -> AnyDesign:
    """Translate our texts. They go back into English only from the design's `earlier` language."""
    sources = {earlier} if design.language == ENGLISH else set(LANGUAGES)
    translations: dict[object, object] = {}
    for source in sorted(sources - {design.language}):
        translations |= dict(zip(map(_key, _our_texts(source)), _our_texts(design.language), strict=True))
    if not translations:
        return design
    translations |= {_key(text): text for text in _our_texts(design.language)}
    return design.model_validate(_reworded(design.model_dump(), translations))


def _reworded(settings: dict[str, Any], translations: Mapping[object, object]) -> dict[str, Any]:
    """Replace whole texts and whole lists of labels, so that neither is left half translated."""
    texts = {
        name: translations.get(_key(settings[name]), settings[name]) for name in WORDED if name in settings
    }
    lists = {
        name: [_reworded(each, translations) for each in settings[name]] for name in LISTS if name in settings
    }
    return settings | texts | lists


def _key(text: object) -> object:
    """Ignore French's no-break spaces, which a design's one-line texts lose."""
    return tuple(map(_key, text)) if isinstance(text, tuple) else str(text).replace("\u00a0", " ")


@cache
def _our_texts(language: Language) -> list[object]:
    """List every text that a design can start with, in the same order for each language."""
    with worded_in(language):
        return [settings[name] for settings in _our_settings() for name in WORDED if name in settings]


def _our_settings() -> Iterator[Mapping[str, object]]:
    yield default_wording()
    yield from map(dict, d2s_background())
    for unit in NOUNS:
        yield default_settings(unit, is_alone=True)
        yield default_settings(unit, is_alone=False)
        yield from map(dict, default_dimensions(unit))
        for name in PROTOCOLS:
            yield (settings := protocol_settings(name, unit))
            yield from settings["questions"]
