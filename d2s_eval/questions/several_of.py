"""A choice of any number of options. Choosing none must be said, so that it differs from skipping the question."""

from collections.abc import Sequence
from random import Random
from typing import Literal

from pydantic import Field

from d2s_eval.design.parts import Lines
from d2s_eval.languages import gettext
from d2s_eval.questions.base import Check, Entered, Liking, Prompt, Row, Unanswered
from d2s_eval.questions.options import OptionsQuestion


class SeveralOf(OptionsQuestion):
    type: Literal["several_of"] = "several_of"
    options: Lines = Field(min_length=2, max_length=30)

    title = "Several of several"

    @property
    def offered(self) -> tuple[str, ...]:
        return self.options

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return [*self._boxes(prompt), prompt.field("none")]

    def _boxes(self, prompt: Prompt) -> dict[str, str]:
        return {prompt.field(number): option for number, option in enumerate(self.options, start=1)}

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {
            "options": [(field, option, field in entered) for field, option in self._boxes(prompt).items()],
            "is_none": prompt.field("none") in entered,
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        chosen = [option for field, option in self._boxes(prompt).items() if field in entered]
        if bool(chosen) == (prompt.field("none") in entered):
            raise Unanswered(gettext("Choose all that apply, or else “None of these”."))
        return [Row(part=str(self.options.index(each) + 1), option=each) for each in chosen] or [Row()]

    def check(self, prompt: Prompt, number: int) -> Check:
        instruction = gettext("choose only “{option}” here").format(option=self.options[number - 1])
        return Check.asking(prompt, instruction, {prompt.field(number): "on"})

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        chosen = [field for field in self._boxes(prompt) if random.random() < 0.3]
        return dict.fromkeys(chosen or [prompt.field("none")], "on")


QUESTION = SeveralOf
