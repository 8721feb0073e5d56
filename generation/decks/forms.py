from typing import Any

from django import forms

from d2s_eval.accounts.models import Workspace
from d2s_eval.engine.presenting.slides import MAX_BYLINE
from generation.decks.systems import system_names


class NewDeckForm(forms.Form):
    titles = forms.CharField(
        label="Outline",
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="One slide's title on each line. Keep these, change them, or type your own.",
    )
    system = forms.ChoiceField(help_text="It drafts the bullets. You can try another on any slide later.")
    byline = forms.CharField(
        required=False,
        max_length=MAX_BYLINE,
        help_text="Optional: names, or the occasion, for the title slide.",
    )

    def __init__(self, workspace: Workspace, **options: Any) -> None:
        super().__init__(**options)
        self.fields["system"].choices = [(name, name) for name in system_names(workspace)]  # type: ignore[attr-defined]
