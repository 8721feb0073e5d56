"""A preference between two outputs, perhaps with ties, and perhaps with its strength."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from pydantic import Field

from d2s_eval.design.parts import Lines
from d2s_eval.languages import gettext
from d2s_eval.questions.base import (
    Cell,
    Check,
    Entered,
    Liking,
    LongTable,
    Prompt,
    RoundQuestion,
    Row,
    Shown,
    Unanswered,
)

TIE = "tie"
BOT_STEP = 0.15  # How much more a simulated rater likes an output, for each degree of strength.


class Choice(NamedTuple):
    label: str
    row: Row


class Preference(RoundQuestion):
    type: Literal["preference"] = "preference"
    about: Literal["round"] = "round"
    ties: bool = Field(default=True, title="Allow ties")
    strengths: Lines = Field(
        default=(),
        max_length=4,
        description="From the weakest up, such as “slightly better”. Each follows “Model 1 is”.",
    )

    title = "Preference between two"
    table = LongTable("choices", ("system_a", "system_b", "choice", "strength"), "choices")
    fewest_outputs = 2
    most_outputs = 2
    least_seconds = 3
    varies = True

    def _choices(self, outputs: Sequence[Shown]) -> dict[str, Choice]:
        """Map each value of the field to its meaning, from the strongest for the first output to the second's."""
        first, second = self._side("a", outputs[0]), self._side("b", outputs[1])
        tie = {TIE: Choice(gettext("About the same"), Row(option=TIE))} if self.ties else {}
        return dict(reversed(first.items())) | tie | second

    def _side(self, side: str, output: Shown) -> dict[str, Choice]:
        row = Row(picked=output.position, option=side)
        return {
            f"{side}{degree}": Choice(
                gettext("{model} is {strength}").format(model=output.label, strength=strength),
                row._replace(value=degree, low=1, high=len(self.strengths)),
            )
            for degree, strength in enumerate(self.strengths, start=1)
        } or {side: Choice(output.label, row)}

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {
            "options": [(value, choice.label) for value, choice in self._choices(prompt.outputs).items()],
            "chosen": entered.get(prompt.name, ""),
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        if choice := self._choices(prompt.outputs).get(entered.get(prompt.name, "")):
            return [choice.row]
        raise Unanswered(gettext("Choose an answer."))

    def check_answers(self, outputs: int) -> int:
        return 2 * (len(self.strengths) or 1) + self.ties

    def check(self, prompt: Prompt, number: int) -> Check:
        value, choice = list(self._choices(prompt.outputs).items())[number - 1]
        return Check.choosing(prompt, choice.label, {prompt.name: value})

    def preferences(self, prompt: Prompt, rows: Sequence[Row]) -> list[tuple[int, int]]:
        winner = rows[0].picked
        return [(winner, each.position) for each in prompt.outputs if winner and each.position != winner]

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        lead = liking[prompt.outputs[0].position] - liking[prompt.outputs[1].position]
        if self.ties and abs(lead) < BOT_STEP / 3:
            return {prompt.name: TIE}
        degree = min(len(self.strengths), 1 + int(abs(lead) / BOT_STEP))
        return {prompt.name: f"{'a' if lead > 0 else 'b'}{degree or ''}"}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        (row,) = rows
        yield outputs[0], outputs[1], row.option, None if row.value is None else int(row.value)


QUESTION = Preference
