"""The forms that start a rating study from a preset or a design file."""

from dataclasses import dataclass
from typing import Any, cast

from django import forms
from django.utils.html import format_html

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.design.files import MAX_BYTES
from d2s_eval.design.published import PROTOCOLS
from d2s_eval.identifiers.names import NameField
from generation.models import Output

PRESETS = {
    "default": ("The default questions", "Three scales and a ranking, about the systems that have outputs."),
    **{name: (protocol.label, protocol.summary) for name, protocol in PROTOCOLS.items()},
    "models": (
        "Our models' slides",
        "The default questions, with slides that three models write from whole papers.",
    ),
    "d2s": ("The D2S paper's protocol", "For SciDuet."),
    "summary": ("Summaries of whole papers", "Beside their abstracts, four systems a round."),
}
CHOICES = [
    (name, format_html("<span>{} <small>{}</small></span>", *words)) for name, words in PRESETS.items()
]
FOR_PICTURES = ("decks", "teaching")


@dataclass(frozen=True)
class DesignFile:
    name: str
    content: bytes


class DesignFileField(forms.FileField):
    widget = forms.FileInput({"accept": ".toml"})

    def clean(self, data: Any, initial: Any = None) -> DesignFile | None:
        file = super().clean(data, initial)
        return DesignFile(file.name, file.read(MAX_BYTES + 1)) if file else None


class DesignFileForm(forms.Form):
    config = DesignFileField(label="Design file", help_text="TOML. It replaces the whole design.")


class NewStudyForm(forms.Form):
    name = NameField(help_text="Raters never see it.")
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(), label="Items", empty_label=None, to_field_name="name"
    )
    preset = forms.ChoiceField(
        label="Start from",
        initial="default",
        widget=forms.RadioSelect,
        choices=CHOICES,
    )
    config = DesignFileField(
        label="Or from a design file",
        required=False,
        help_text="TOML, as downloaded from another study. If it names one of your corpora, that one is rated.",
    )

    def __init__(self, workspace: Workspace, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields["corpus"].queryset = workspace.corpora.all()  # type: ignore[attr-defined]
        chosen = (
            workspace.corpora.filter(name=self.initial.get("corpus")).first() or workspace.corpora.first()
        )
        if chosen and Output.objects.filter(rendering__corpus=chosen).exists():
            field = cast(forms.ChoiceField, self.fields["preset"])
            field.choices = sorted(CHOICES, key=lambda choice: choice[0] not in FOR_PICTURES)
            if self.initial.get("preset") == "default":
                self.initial["preset"] = "decks"
