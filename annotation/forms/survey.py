"""What people fill in before their work starts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from d2s_eval.design.protocol import Question
from d2s_eval.languages import gettext

MAX_TEXT = 2_000


def drafted(names: Iterable[str], data: Mapping[str, str]) -> dict[str, str]:
    """Return whatever has been entered in these fields so far, valid or not."""
    return {name: value[: 2 * MAX_TEXT].replace("\x00", "") for name in names if (value := data.get(name))}


class StepForm(forms.Form):
    @property
    def entered(self) -> Mapping[str, str]:
        return self.data if self.is_bound else self.initial

    def draft(self) -> dict[str, str]:
        return drafted(self.fields, self.data)


class ProlificForm(forms.Form):
    """The IDs in a link from Prolific. They can be anything here, since an earlier release stored anything."""

    PROLIFIC_PID = forms.CharField(max_length=64, widget=forms.HiddenInput)
    STUDY_ID = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)
    SESSION_ID = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)


class QuestionsForm(StepForm):
    def __init__(self, questions: Sequence[Question], **kwargs: Any) -> None:
        super().__init__(label_suffix="", **kwargs)
        for number, question in enumerate(questions, start=1):
            field: forms.Field
            if question.options:
                choices = [(option, option) for option in question.options]
                field = forms.ChoiceField(label=question.text, choices=choices, widget=forms.RadioSelect)
                field.error_messages["required"] = gettext("Choose an answer.")
            else:
                field = forms.CharField(
                    label=question.text, required=False, max_length=MAX_TEXT, help_text=gettext("Optional.")
                )
            self.fields[f"question-{number}"] = field

    def answers(self) -> list[str]:
        return [self.cleaned_data[name] for name in self.fields]
