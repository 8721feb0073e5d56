"""Choosing the language of a rater's page. Nothing else sets one, so researchers' pages are always in English."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import cast

from django.http import HttpRequest
from django.utils import translation
from django.utils.html import json_script
from django.utils.translation.trans_real import DjangoTranslation
from django.views.i18n import JavaScriptCatalog

from d2s_eval.languages import ENGLISH, LOCALE_DIR, Language, current_language, worded_in
from d2s_eval.web.addresses import RATERS_PATHS


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Put templates, forms and the plain packages in this language."""
    if language == current_language():
        yield
    else:
        with worded_in(language), translation.override(language):
            yield


def browser_language(request: HttpRequest) -> Language:
    """Return the language for an error page that does not know its study."""
    if not request.path.startswith(RATERS_PATHS):
        return ENGLISH
    return cast(Language, translation.get_language_from_request(request))


@cache
def page_language(language: Language) -> dict[str, object]:
    """Return what `page.html` needs. An English page needs nothing, and so carries nothing."""
    if language == ENGLISH:
        return {}
    catalogue = DjangoTranslation(language, domain="djangojs", localedirs=[str(LOCALE_DIR)])
    return {
        "language": language,
        "is_right_to_left": translation.get_language_info(language)["bidi"],
        "scripts_words": json_script(JavaScriptCatalog(translation=catalogue).get_catalog(), "words"),
    }
