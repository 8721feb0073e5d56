"""The names that researchers give to corpora, studies and workspaces."""

import re
from typing import Any, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.utils.text import slugify

from d2s_eval.errors import Refusal

Row = TypeVar("Row", bound=Model)
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
NEEDS_A_LETTER = "Use at least one letter from A to Z, or a digit."


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise Refusal(f"“{name}” cannot be a name. Use up to 50 letters, digits, hyphens and underscores.")
    return name


def make_name(words: str) -> str:
    """Turn "My outputs" into "my-outputs". A valid name stays as it is, and words with no Latin letter give ""."""
    if NAME.fullmatch(words.strip()):
        return words.strip()
    return slugify(re.sub(r"[./]", " ", words))[:50].strip("-_")


class NameField(forms.CharField):
    """This field takes any words, and makes a name of them."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # The browser asks first, since a form that comes back with an error has lost its chosen file.
        return super().widget_attrs(widget) | {"pattern": ".*[A-Za-z0-9].*", "title": NEEDS_A_LETTER}

    def to_python(self, value: Any) -> str:
        words = super().to_python(value) or ""
        if words and not make_name(words):
            raise forms.ValidationError(NEEDS_A_LETTER)
        return make_name(words)


def find(rows: QuerySet[Row], name: str) -> Row:
    """Return the row with that name, or refuse with a list of the names that exist."""
    if row := rows.filter(name=name).first():
        return row
    known = ", ".join(rows.values_list("name", flat=True)[:20]) or "none yet"
    raise Refusal(f"There is no {rows.model._meta.verbose_name} named “{name}”. There are: {known}.")
