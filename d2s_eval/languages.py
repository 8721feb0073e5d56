"""The languages of raters' pages, and their catalogues for code that imports no Django.

Templates read the same catalogues through Django. `d2s_eval.speaking` sets the language of both.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import Literal, get_args

Language = Literal["en", "de", "es", "fr", "zh-hans", "ar"]  # Django's codes.
LANGUAGES: tuple[Language, ...] = get_args(Language)
ENGLISH: Language = "en"
LOCALE_DIR = Path(__file__).resolve().parent / "locale"

_current: ContextVar[Language] = ContextVar("language", default=ENGLISH)
current_language = _current.get


@contextmanager
def worded_in(language: Language) -> Iterator[None]:
    """Have `gettext` and `ngettext` answer in this language."""
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def gettext(message: str) -> str:
    return _catalogue(_current.get()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translate a message that has a `{count}`, and fill that in. Elsewhere, "1,200" would be read as a fraction."""
    language = _current.get()
    number = f"{count:,}" if language == ENGLISH else count
    return _catalogue(language).ngettext(singular, plural, count).format(count=number)


def gettext_noop(message: str) -> str:
    """Mark a message for the catalogues, and leave it in English until it is shown."""
    return message


def catalogue_folder(language: Language) -> Path:
    name, _, script = language.partition("-")
    return LOCALE_DIR / (f"{name}_{script.title()}" if script else name) / "LC_MESSAGES"


@cache
def _catalogue(language: Language) -> NullTranslations:
    if language == ENGLISH:
        return NullTranslations()
    with (catalogue_folder(language) / "django.mo").open("rb") as file:
        return GNUTranslations(file)
