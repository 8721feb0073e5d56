from typing import Any

from django import forms

from analysis.low_scores import LOW
from annotation.forms.design import LinesField
from d2s_eval.commands import parse_columns
from d2s_eval.errors import Refusal


class RatingsForm(forms.Form):
    file = forms.FileField(
        label="Your table",
        max_length=255,
        help_text="CSV, TSV, XLSX or JSON Lines, with rater, item, system, score and perhaps dimension and paper.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.jsonl"}),
    )
    columns = LinesField("Other column names", "One to a line, such as rater=WorkerId.")
    systems = LinesField("Systems' columns", "Where each system has a column: their names, one to a line.")
    scale = LinesField("The scale's words", "Where scores are words: one to a line, lowest first.")

    def clean_columns(self) -> dict[str, str]:
        try:
            return parse_columns(self.cleaned_data["columns"])
        except Refusal as error:
            raise forms.ValidationError(str(error)) from None

    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("columns", "systems", "scale")}


class LowScoresForm(forms.Form):
    system = forms.ChoiceField(required=False)
    under = forms.IntegerField(label="Any score under", min_value=2, max_value=11, initial=LOW)

    def __init__(self, labels: dict[str, str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields["system"].choices = [("", "All"), *sorted(labels.items())]  # type: ignore[attr-defined]
