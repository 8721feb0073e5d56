"""The forms of the Recruit page's Prolific steps."""

from decimal import Decimal
from typing import Any

from django import forms

from d2s_eval.design.pay import MOST_MINUTES, MOST_REWARD, PROLIFIC_MINIMUM
from d2s_eval.design.protocol import MAX_PLACES

MOST_EXTRA = 1_000


class SetUpForm(forms.Form):
    reward = forms.DecimalField(
        min_value=Decimal("0.01"),
        max_value=MOST_REWARD,
        decimal_places=2,
        help_text="For someone who finishes, in pounds or dollars, such as 4.50.",
    )
    currency = forms.ChoiceField(
        choices=[(each, each) for each in PROLIFIC_MINIMUM], help_text="That of your Prolific workspace."
    )
    minutes = forms.IntegerField(
        min_value=1,
        max_value=MOST_MINUTES,
        help_text="The design check estimates it, and a pilot measures it.",
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)  # The pay that the page showed.


class DraftForm(forms.Form):
    description = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Participants read this on Prolific before they choose the study.",
    )
    project = forms.CharField(required=False, max_length=64, widget=forms.Select)
    screen_outs = forms.IntegerField(
        label="Most people to screen out",
        required=False,
        min_value=1,
        max_value=10 * MAX_PLACES,
        help_text="Prolific sets their pay aside, and pauses the study once it is used up.",
    )


class SpendingForm(forms.Form):
    confirm = forms.DecimalField(required=False, decimal_places=2, max_digits=14, widget=forms.HiddenInput)


class PlacesForm(SpendingForm):
    total = forms.IntegerField(label="Places on Prolific, in all", min_value=1)


class NamesField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return list(value or ())


class PaymentForm(SpendingForm):
    raters = NamesField(required=False)
    flagged = forms.BooleanField(required=False)  # The button that pays everyone sends this.
    extra = forms.DecimalField(
        label="Extra bonus for each",
        required=False,
        min_value=0,
        max_value=MOST_EXTRA,
        decimal_places=2,
        help_text="Optional. Each person can have one.",
    )
    in_full = forms.BooleanField(label="Approve in full those who sent in unfinished work", required=False)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data["flagged"]:
            return self.cleaned_data | {"raters": None}
        if not self.cleaned_data["raters"]:
            raise forms.ValidationError("Tick those whom you want to pay.")
        return self.cleaned_data
