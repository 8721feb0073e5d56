"""What raters fill in. Fields are named by position, never by system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from annotation.blinding import BlindRound, Panel
from design.protocol import Question

MAX_TEXT = 2_000
PROLIFIC_ID = r"^[A-Za-z0-9_-]{1,64}$"


class StepForm(forms.Form):
    @property
    def entered(self) -> Mapping[str, str]:
        return self.data if self.is_bound else self.initial

    def draft(self) -> dict[str, str]:
        """Whatever has been entered so far, valid or not."""
        return {
            name: value[: 2 * MAX_TEXT].replace("\x00", "")
            for name in self.fields
            if (value := self.data.get(name))
        }


class ProlificForm(forms.Form):
    PROLIFIC_PID = forms.RegexField(
        PROLIFIC_ID,
        strip=True,
        label="Your Prolific ID",
        error_messages={
            "invalid": "This is not a Prolific ID. You can copy yours from your Prolific account."
        },
    )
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
                field.error_messages["required"] = "Choose an answer."
            else:
                field = forms.CharField(
                    label=question.text, required=False, max_length=MAX_TEXT, help_text="Optional."
                )
            self.fields[f"question-{number}"] = field

    def answers(self) -> list[str]:
        return [self.cleaned_data[name] for name in self.fields]


@dataclass(frozen=True)
class RoundAnswers:
    scores: dict[int, list[int]]  # For each position, a score for each statement.
    ranking: list[int]  # Positions, best first. Empty where the study has no ranking.
    attention_score: int | None
    comment: str


@dataclass(frozen=True)
class Likert:
    """One row of radio buttons."""

    name: str
    statement: str
    chosen: str
    is_unanswered: bool


class RoundForm(StepForm):
    """Rendered from `panels` and `ranked_panels` by one template: a widget for each button would be far slower."""

    def __init__(self, round_: BlindRound, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.round = round_
        self.positions = [panel.position for panel in round_.panels]
        for panel in round_.panels:
            for name, _ in self._questions(panel):
                self.fields[name] = forms.IntegerField(min_value=1, max_value=len(round_.scale))
        if round_.ranking:
            self.fields["ranking"] = forms.CharField(required=False)
            self.fields["ranked"] = forms.BooleanField()
        if round_.comment:
            self.fields["comment"] = forms.CharField(required=False, max_length=2 * MAX_TEXT)

    def clean_ranking(self) -> list[int]:
        if order := self._entered_order():
            return order
        raise forms.ValidationError("Every model needs a rank.")

    def answers(self) -> RoundAnswers:
        data, statements = self.cleaned_data, range(1, len(self.round.statements) + 1)
        scores = {
            position: [data[f"model-{position}-{n}"] for n in statements] for position in self.positions
        }
        return RoundAnswers(scores, data.get("ranking", []), data.get("attention"), data.get("comment", ""))

    def panels(self) -> list[tuple[Panel, list[Likert]]]:
        return [
            (
                panel,
                [
                    Likert(name, statement, self.entered.get(name, ""), name in self.errors)
                    for name, statement in self._questions(panel)
                ],
            )
            for panel in self.round.panels
        ]

    def ranked_panels(self) -> list[Panel]:
        return [self.round.panels[position - 1] for position in self._entered_order() or self.positions]

    def _questions(self, panel: Panel) -> Iterator[tuple[str, str]]:
        for number, statement in enumerate(self.round.statements, start=1):
            yield f"model-{panel.position}-{number}", statement
        if self.round.attention_label and panel.position == 1 + self.round.number % len(self.positions):
            yield "attention", f"To show that you are reading, choose “{self.round.attention_label}” here."

    def _entered_order(self) -> list[int] | None:
        order = self.entered.get("ranking", "").split(",")
        return list(map(int, order)) if sorted(order) == sorted(map(str, self.positions)) else None
