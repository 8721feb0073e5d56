from typing import Any

from django import forms

from annotation.forms.design import LinesField
from d2s_eval.errors import Refusal
from d2s_eval.management.common import parse_columns
from d2s_eval.stats.differences import Difference, parse_difference
from d2s_eval.web.table_forms import FilesField, TableForm


class RatingsForm(TableForm):
    file = FilesField(
        label="Your table",
        max_length=255,
        help_text="CSV, TSV, XLSX or JSON. Choose several files to analyse them together.",
    )
    judges = FilesField(
        label="Judges' table",
        required=False,
        max_length=255,
        help_text="A model's or a metric's answers about the same outputs, as judge, item, system, dimension, score. "
        "The report says whether it could have replaced the raters.",
    )
    by = forms.CharField(
        label="Split the results by",
        required=False,
        max_length=500,
        help_text="A column, such as domain. Each of its values gets its own standings.",
    )
    difference = forms.CharField(
        label="Smallest difference that matters",
        required=False,
        max_length=5000,
        help_text="Makes the verdict “equivalent” possible. In points, such as 0.3; for choices and options a share, "
        "such as 0.1. Or by question: fluency=0.3; overall=0.1.",
    )
    columns = LinesField("Other column names", "One to a line, such as rater=WorkerId.")
    systems = LinesField("Systems' columns", "Where each system has a column: their names, one to a line.")
    scale = LinesField(
        "Scale",
        "One to a line: its words, lowest first, or its two ends. For errors, weights such as critical=10.",
    )
    missing = LinesField("Codes for no answer", "One to a line, such as 99 or skip.")

    def clean_difference(self) -> Difference | None:
        try:
            return parse_difference(
                [each for each in self.cleaned_data["difference"].split(";") if each.strip()]
            )
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_columns(self) -> dict[str, str]:
        try:
            return parse_columns(self.cleaned_data["columns"])
        except Refusal as error:
            raise forms.ValidationError(str(error)) from None

    def options(self) -> dict[str, Any]:
        return {
            name: self.cleaned_data[name]
            for name in ("columns", "systems", "scale", "missing", "by", "difference", "encoding")
        }
