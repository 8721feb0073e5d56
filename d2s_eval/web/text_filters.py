"""The template filters that draw texts, and the tag for the public address. Every template has them."""

from collections.abc import Callable

from django import template
from django.utils.safestring import SafeString

from d2s_eval.design.protocol import Display
from d2s_eval.display import texts
from d2s_eval.web.addresses import address_changed_at, public_address

DISPLAYS: dict[Display, Callable[[str], str]] = {
    "written": texts.as_written,
    "markdown": texts.as_markdown,
    "code": texts.as_code,
}

register = template.Library()
register.simple_tag(public_address)
register.simple_tag(address_changed_at)


@register.filter
def shown(text: str, display: Display) -> SafeString:
    """Draw an output, a prompt, a source or a reference as the design says."""
    return SafeString(DISPLAYS[display](text))


@register.filter
def briefing(text: str) -> SafeString:
    """Draw instructions or a consent text."""
    return SafeString(texts.as_briefing(text))


@register.filter
def has_markdown(text: str) -> bool:
    """Tell whether instructions or a consent text need the style sheet for Markdown."""
    return not texts.as_briefing(text).startswith("<p")


@register.filter
def fits_a_heading(prompt: str, display: Display) -> bool:
    return texts.fits_a_heading(prompt) and not (display == "markdown" and texts.parts_of(prompt))
