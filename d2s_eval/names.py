"""The names that researchers give to corpora, studies and workspaces."""

import re
from typing import TypeVar

from django.db.models import Model, QuerySet

from d2s_eval.errors import Refusal

Row = TypeVar("Row", bound=Model)
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise Refusal(f"“{name}” cannot be a name. Use up to 50 letters, digits, hyphens and underscores.")
    return name


def find(rows: QuerySet[Row], name: str) -> Row:
    """The row with that name, or a refusal that lists the names there are."""
    if row := rows.filter(name=name).first():
        return row
    known = ", ".join(rows.values_list("name", flat=True)[:20]) or "none yet"
    raise Refusal(f"There is no {rows.model._meta.verbose_name} named “{name}”. There are: {known}.")
