"""A choice of the best output of a round, and of the worst."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from d2s_eval.languages import gettext, gettext_noop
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
    best_first,
    number_in,
)

PICKS = {"best": gettext_noop("Best"), "worst": gettext_noop("Worst")}


class BestWorst(RoundQuestion):
    type: Literal["best_worst"] = "best_worst"
    about: Literal["round"] = "round"

    title = "Best and worst"
    table = LongTable("best_worst", ("system", "pick"), "picks")
    fewest_outputs = 2
    least_seconds = 3
    varies = True

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return [prompt.field(pick) for pick in PICKS]

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {
            "options": [(str(each.position), each.label) for each in prompt.outputs],
            "picks": [
                (prompt.field(pick), gettext(label), entered.get(prompt.field(pick), ""))
                for pick, label in PICKS.items()
            ],
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        reminder = gettext("Choose the best, and another as the worst.")
        best, worst = (
            number_in(entered, field, len(prompt.outputs), reminder) for field in self.fields(prompt)
        )
        if best == worst:
            raise Unanswered(reminder)
        return [Row(part="best", picked=best), Row(part="worst", picked=worst)]

    def check_answers(self, outputs: int) -> int:
        return outputs

    def check(self, prompt: Prompt, number: int) -> Check:
        best, worst = (prompt.outputs[index % len(prompt.outputs)] for index in (number - 1, number))
        instruction = gettext("choose {best} as the best here, and {worst} as the worst").format(
            best=best.label, worst=worst.label
        )
        return Check.asking(prompt, instruction, self._answer(prompt, best.position, worst.position))

    def preferences(self, prompt: Prompt, rows: Sequence[Row]) -> list[tuple[int, int]]:
        best, worst = (row.picked or 0 for row in rows)
        middle = [each.position for each in prompt.outputs if each.position not in (best, worst)]
        return [(best, worst), *((best, each) for each in middle), *((each, worst) for each in middle)]

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        best, *_, worst = best_first(prompt, liking)
        return self._answer(prompt, best, worst)

    def _answer(self, prompt: Prompt, best: int, worst: int) -> dict[str, str]:
        return {prompt.field("best"): str(best), prompt.field("worst"): str(worst)}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        picks = {row.picked: row.part for row in rows}
        for output in outputs:
            yield output, picks.get(output.position, "")


QUESTION = BestWorst
