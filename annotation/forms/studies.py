from typing import Any

from django import forms

from annotation.forms.design import LinesField
from corpus.models import Corpus
from d2s_eval.accounts.models import Workspace


class NewStudyForm(forms.Form):
    name = forms.CharField(max_length=50, help_text="Letters, digits and hyphens. Raters never see it.")
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(), label="Items", empty_label=None, to_field_name="name"
    )
    preset = forms.ChoiceField(
        label="Start from",
        initial="default",
        widget=forms.RadioSelect,
        choices=[
            ("default", "The default questions, about the systems that have outputs"),
            ("d2s", "The D2S paper's protocol (for SciDuet)"),
            ("summary", "Summaries of whole papers beside their abstracts, four systems a round"),
        ],
    )
    config = forms.FileField(
        label="Or from a design file",
        required=False,
        help_text="TOML, as downloaded from another study.",
        widget=forms.FileInput({"accept": ".toml"}),
    )

    def __init__(self, workspace: Workspace, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields["corpus"].queryset = workspace.corpora.all()  # type: ignore[attr-defined]


class PersonalLinksForm(forms.Form):
    people = LinesField("People", "A name or an address for each link, one to a line.", rows=4)
