from typing import Any

from django import forms

from annotation.forms.design import LinesField
from d2s_eval.errors import Refusal
from d2s_eval.management.common import parse_columns
from d2s_eval.web.table_forms import TableForm


class RatingsForm(TableForm):
    columns = LinesField("Other column names", "One to a line, such as rater=WorkerId.")
    systems = LinesField("Systems' columns", "Where each system has a column: their names, one to a line.")
    scale = LinesField("Scale", "Its words, lowest first, or its lowest and highest number: one to a line.")
    missing = LinesField("Codes for no answer", "One to a line, such as 99 or skip.")

    def clean_columns(self) -> dict[str, str]:
        try:
            return parse_columns(self.cleaned_data["columns"])
        except Refusal as error:
            raise forms.ValidationError(str(error)) from None

    def options(self) -> dict[str, Any]:
        return {
            name: self.cleaned_data[name] for name in ("columns", "systems", "scale", "missing", "encoding")
        }
