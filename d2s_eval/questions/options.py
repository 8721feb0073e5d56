"""What the questions that offer a list of options share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from pydantic import Field

from d2s_eval.questions.base import Cell, Check, Entered, Liking, Prompt, RoundQuestion, Row, Shown, number_in
from d2s_eval.questions.tables import OPTIONS


class OptionsQuestion(RoundQuestion):
    """The rater chooses one option, unless a subclass reads more."""

    about: Literal["output", "item"] = Field(default="output", title="Asked about")

    table = OPTIONS

    @property
    @abstractmethod
    def offered(self) -> tuple[str, ...]: ...

    @property
    def labels(self) -> tuple[str, ...]:
        """Return what raters read for each option. It is the option that is stored."""
        return self.offered

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {
            "options": [(str(number), option) for number, option in enumerate(self.labels, start=1)],
            "chosen": entered.get(prompt.name, ""),
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        return [Row(option=self.offered[number_in(entered, prompt.name, len(self.offered)) - 1])]

    def check_answers(self, outputs: int) -> int:
        return len(self.offered)

    def check(self, prompt: Prompt, number: int) -> Check:
        return Check.choosing(prompt, self.labels[number - 1], {prompt.name: str(number)})

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        return {prompt.name: str(random.randint(1, len(self.offered)))}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        chosen = {row.option for row in rows}
        for option in self.offered:
            yield outputs[0] if outputs else "", option, int(option in chosen)
