"""The design page's list of questions.

Each question's fields share a prefix, and the field `questions` repeats those prefixes in the list's order. So the
page adds, removes and moves a question without renaming any field.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from django import forms
from django.http import QueryDict

from annotation.rating.forms.schema_fields import fields_of
from d2s_eval.questions import question_types

FIRST_TYPE = "scale"
BLANK_PREFIX = "__prefix__"
PREFIX = re.compile(r"q[0-9]{1,4}")
MOST_FORMS = 100  # More than a design takes, so that the design's own rule refuses them.


class RoundQuestionForm(forms.Form):
    """A question's type. A subclass for each type adds its settings."""

    type = forms.ChoiceField(
        choices=sorted(
            ((name, each.title) for name, each in question_types().items()), key=lambda pair: pair[1]
        ),
        widget=forms.Select(
            {"autocomplete": "off"}
        ),  # A type that the browser restored would lack its fields.
    )
    type_name: str

    @property
    def type_title(self) -> str:
        return question_types()[self.type_name].title


@cache
def _form_class(name: str) -> type[RoundQuestionForm]:
    fields = fields_of(question_types()[name].model_json_schema())
    return type("RoundQuestionForm", (RoundQuestionForm,), {**fields, "type_name": name})


def _form(name: str, prefix: str, **given: Any) -> RoundQuestionForm:
    """Make a type's form. Under a type that does not exist, the first type's form reports that."""
    form_class = _form_class(name if name in question_types() else FIRST_TYPE)
    return form_class(prefix=prefix, use_required_attribute=False, **given)


class QuestionList:
    def __init__(self, questions: Sequence[dict[str, Any]], data: QueryDict | None) -> None:
        self.errors: list[str] = []  # About the list as a whole.
        if data is None:
            self.forms = [_form(each["type"], f"q{n}", initial=each) for n, each in enumerate(questions)]
        else:
            prefixes = list(filter(PREFIX.fullmatch, data.getlist("questions")))[:MOST_FORMS]
            self.forms = [_form(data.get(f"{prefix}-type", ""), prefix, data=data) for prefix in prefixes]

    @property
    def blanks(self) -> list[RoundQuestionForm]:
        """List an empty form of each type, for the page to copy. A new question takes the first."""
        names = sorted(question_types(), key=lambda name: name != FIRST_TYPE)
        return [_form(name, BLANK_PREFIX, initial={"type": name}) for name in names]
